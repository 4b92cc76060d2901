"""C needs nothing beyond what it shares with C++."""

from synapses.languages._c_family.dialect import FamilyDialect

Dialect = FamilyDialect

"""What the edit check may take as certain is the same in C and C++."""

from synapses.languages._c_family.certainty import FamilyCertainty

Certainty = FamilyCertainty

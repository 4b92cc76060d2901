"""Words that programmers use for one another. Abbreviations that only drop a word's end need no row."""

from functools import cache

from synapses.store.search_table import stems

_GROUPS = """
    delete remove drop erase discard
    clear reset purge flush clean
    insert add append create put
    create make build new generate construct
    get fetch retrieve load read obtain
    find search lookup locate query resolve
    save store write persist
    update modify change edit set
    check validate verify ensure assert
    copy clone duplicate
    merge combine join concat
    split divide partition
    move rename
    start begin launch open
    stop end halt terminate kill close shutdown
    cancel abort
    run execute invoke call
    send emit publish dispatch post
    subscribe listen watch observe
    show display print render
    convert transform cast coerce
    parse decode deserialize unmarshal
    encode serialize marshal dump
    sort order
    compare diff equal
    count number total
    size length
    sanitize clean escape
    strip trim remove
    replace substitute
    compute calculate
    traverse walk visit iterate
    reload refresh
    retry attempt
    wait sleep delay
    login signin authenticate
    logout signout
    allow permit authorize
    error exception failure err
    config settings options preferences cfg
    argument parameter
    directory folder
    url uri link
    email mail
    bulk batch many
    temporary tmp
    message msg
    context ctx
    database db
    string text
    image img picture
    password passwd pwd
    package pkg
    source src
    destination dst target
    index idx
    format fmt
    function fn callback
    previous last
    ancestor parent
"""


def synonyms_of(stem: str) -> dict[str, str]:
    """Each by its stem."""
    return _synonyms().get(stem, {})


@cache
def _synonyms() -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for row in _GROUPS.strip().splitlines():
        group = dict(zip(stems(row), row.split(), strict=True))
        for stem in group:
            found.setdefault(stem, {}).update({other: word for other, word in group.items() if other != stem})
    return found

"""What standard functions and methods do with the values that they are given, by their last name in any language.

These apply only to a call that reaches nothing in the project. Names are compared in lower case.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ADDS_ITEM = _words(
    "append appendleft add addfirst addlast push push_back push_front emplace_back unshift insert put put_nowait "
    "putifabsent set setdefault offer enqueue tryadd store splice"
)
TAKES_KEY_FIRST = _words("put putifabsent set setdefault insert add tryadd store")
ADDS_ALL = _words("extend update addall addrange putall")
GIVES_ITEM = _words(
    "get get_nowait get_mut getordefault getvalueordefault fetch pop popleft pop_front pop_back shift poll take peek "
    "remove removefirst dequeue next first last front back at find load"
)
GIVES_PAIRS = _words("items entries enumerate")
KEEPS_ITEMS = _words(
    "values iter iter_mut into_iter iterator drain slice splice concat copy filter where reverse reversed rev sort "
    "sorted stream list tuple set deque toarray tolist from collect"
)
KEEPS_VALUE = _words(
    "bind method partial clone cloned unwrap expect as_ref as_mut borrow borrow_mut lock some ok new freeze move "
    "forward requirenonnull staticmethod usecallback"
)
MAKES_LIST = _words("of aslist listof mutablelistof arrayof vec append")
VISITS_ITEMS = _words("foreach for_each each map flatmap some every all any select reduce reduceright")
RUNS_ARGUMENT = VISITS_ITEMS | _words(
    "filter settimeout setinterval setimmediate queuemicrotask requestanimationframe nexttick then catch finally "
    "submit execute spawn run call_soon call_later run_in_executor to_thread call_user_func"
)
PROPERTIES_OF_ALL_ITEMS = _words("Values values")
COLLECTS_RESULTS = _words("map select")
CALLS_RECEIVER = _words("call apply invoke __call__")
NEVER_CALLS_RECEIVER = _words("equals hashcode tostring getclass andthen compose")

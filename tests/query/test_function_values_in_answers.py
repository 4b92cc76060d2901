SERVER = {
    "chain.js": """
        const stack = [];
        export function use(layer) {
          stack.push(layer);
        }
        export function handle(request) {
          let index = 0;
          function next() {
            const layer = stack[index++];
            layer(request, next);
          }
          next();
        }
        """,
    "app.js": """
        import { use } from "./chain.js";
        function authenticate(request, proceed) {
          proceed();
        }
        function respond(request) {
          save(request);
        }
        function save(request) {}
        use(authenticate);
        use(respond);
        """,
}
SCHEDULER = {
    "scheduler.js": """
        const queue = [];
        export function schedule(job) {
          queue.push(job);
          queueMicrotask(flush);
        }
        function flush() {
          for (const job of queue.splice(0)) job();
        }
        """,
    "view.js": """
        import { schedule } from "./scheduler.js";
        export function render() {}
        export function mount(state) {
          state.update = () => render();
        }
        export function setCount(state) {
          schedule(state.update);
        }
        """,
}


def hops(answer):
    return [hop["qualified_name"] for hop in answer.data["hops"]]


def test_impact_says_where_the_function_was_passed(empty):
    answer = empty.write(SERVER).answer("get_impact", target="respond")
    assert [(call["name"], call["site"], call["passed_at"]) for call in answer.data["through_values"]] == [
        ("next", 9, "app.js:10")
    ]
    assert "`layer(request, next);` (passed at `app.js:10`)" in answer.markdown
    assert [found["name"] for found in answer.data["possible"]] == ["next"]


def test_a_path_leads_through_a_chain_of_middleware(empty):
    answer = empty.write(SERVER).answer("get_context", target="authenticate", to="save")
    assert hops(answer) == ["authenticate", "handle.next", "respond", "save"]
    assert "possibly calls (as a value, passed at app.js:10)" in answer.markdown


def test_a_path_leads_from_a_setter_through_a_queue(empty):
    answer = empty.write(SCHEDULER).answer("get_context", target="setCount", to="render")
    assert hops(answer) == ["setCount", "schedule", "flush", "render"]

"""The opening of an application's map."""

from collections import Counter

from synapses.query.application import Application
from synapses.render.entities import located
from synapses.render.places import by_file_on_one_line, nodes_by_file
from synapses.render.text import code, counted


def application_lines(application: Application, room: int) -> list[str]:
    """Each line gets a share of the room, and counts what it leaves out."""
    starts, groups, models, jobs, settings, links = application
    share = room // 8
    routes: list[str] = []
    for prefix, group in groups.items():
        main_file = Counter(route.file for route in group).most_common(1)[0][0]
        is_new_file = not any(code(main_file) in earlier for earlier in routes[-1:]) and len(groups) < 12
        routes.append(f"{code(prefix)} ×{len(group)}" + f" in {code(main_file)}" * is_new_file)
    total = sum(map(len, groups.values()))
    lines = [
        *fitted_line("Starts at", [located(node) for node in starts], share),
        *fitted_line(f"Routes ({total:,}; each is a target)", routes, 3 * share // 2),
        *by_file_on_one_line(f"Models ({len(models):,})", nodes_by_file(models), 2 * share),
        *by_file_on_one_line(f"Jobs and events ({len(jobs):,})", nodes_by_file(job for job, _ in jobs), 3 * share // 2),
        *fitted_line("Links", [f"{code(one)} → {code(other)} ×{count}" for one, other, count in links], 3 * share // 2),
        *[f"- It reads {counted(settings, 'setting')}; each is a target."] * bool(settings),
    ]
    return ["## Application", *lines] if lines else []


def fitted_line(label: str, items: list[str], room: int) -> list[str]:
    """`- label: a, b and 3 more`, or nothing if not even one item fits."""
    text, shown = f"- {label}:", 0
    for item in items:
        if len(text) + len(item) + len(", and 9,999 more") > room:
            break
        text, shown = f"{text}{',' * bool(shown)} {item}", shown + 1
    return [text + f" and {len(items) - shown:,} more" * (shown < len(items))] if shown else []

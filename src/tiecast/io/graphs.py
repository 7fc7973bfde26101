"""Graphs that come with their own list of actors: networkx and igraph objects, GraphML, GML, GEXF and Pajek."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.files import as_utf8, choose_part
from tiecast.io.table import Table, examples, quoted
from tiecast.io.vocabulary import EDGES, NUMBER

Facts = dict[Any, Any]
# What drawing tools and the formats themselves add.
IGNORED = frozenset({"id", "viz", "graphics", "networkx_key", "node", "source", "target", "labels"})
PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')
PAJEK_TIES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def graph_table(file: Table, graph: Any, *naming: str) -> Table:
    """From networkx or igraph. `naming` are the attributes that may hold better names than the nodes' own."""
    if hasattr(graph, "vs"):
        nodes = {vertex.index: vertex.attributes() for vertex in graph.vs}
        ties = [(*edge.tuple, edge.attributes()) for edge in graph.es]
        return _table(file, nodes, ties, graph.is_directed(), "name")
    of_nodes, of_edges = (graph.graph.get(f"{part}_default", {}) for part in ("node", "edge"))
    nodes = {node: of_nodes | facts for node, facts in graph.nodes(data=True)}
    ties = [(source, target, of_edges | facts) for source, target, facts in graph.edges(data=True)]
    return _table(file, nodes, ties, graph.is_directed(), *naming)


def _table(
    file: Table, nodes: dict[Any, Facts], ties: list[tuple[Any, Any, Facts]], directed: bool, *naming: str
) -> Table:
    """The ties, with the nodes and their `labels` attribute (one label or a list) attached."""
    ids, aliases = {node: str(node) for node in nodes}, {}
    for attribute in naming:
        names = {
            node: str(facts[attribute]) for node, facts in nodes.items() if facts.get(attribute, "") != ""
        }
        if len(set(names.values())) == len(nodes):
            # Numbers that only count the nodes give way to the names. Other tables may use either.
            numbered = all(re.fullmatch(r"n?\d+", text) for text in ids.values())
            ids, others = (names, ids) if numbered else (ids, names)
            aliases = {others[node]: ids[node] for node in nodes}
            nodes = {
                node: {k: v for k, v in facts.items() if k != attribute} for node, facts in nodes.items()
            }
            break
    if len(set(ids.values())) < len(ids):
        clash, _ = Counter(ids.values()).most_common(1)[0]
        raise InputError(f"{file.name}: two nodes are both written {quoted(clash)}. Rename one of them.")
    actors = _frame({"node": list(ids.values())}, list(nodes.values()))
    marker, second = ("", set()) if file.options.one_mode else _second_mode(nodes, ties)
    if file.options.two_mode and not second:
        raise InputError(
            f"--two-mode: {file.name} does not mark its modes. Give its nodes `bipartite`, 0 or 1."
        )
    if second:
        ties = [(t, s, facts) if s in second else (s, t, facts) for s, t, facts in ties]
        actors = actors.drop(columns=marker).assign(
            mode=["target" if n in second else "source" for n in nodes]
        )
    ends = {"source": [ids[tie[0]] for tie in ties], "target": [ids[tie[1]] for tie in ties]}
    given = pd.DataFrame({"node": actors["node"], "label": [facts.get("labels") for facts in nodes.values()]})
    labels = given.explode("label").dropna()
    return file.holding(
        _frame(ends, [tie[2] for tie in ties]),
        unit="edge",
        directed=directed,
        binding=True,
        two_mode=bool(second),
        nodes=file.holding(actors, unit="node"),
        labels=file.holding(labels, unit="label") if len(labels) else None,
        aliases=aliases,
    )


def _second_mode(nodes: dict[Any, Facts], ties: list[tuple[Any, Any, Facts]]) -> tuple[str, set[Any]]:
    """The attribute that marks it, and its nodes. networkx uses `bipartite`, and igraph `type`."""
    for name in ("bipartite", "type"):
        marks = {node: str(facts.get(name)).lower().removesuffix(".0") for node, facts in nodes.items()}
        second = {node for node, mark in marks.items() if mark in ("1", "true")}
        marked = set(marks.values()) <= {"0", "1", "false", "true"}
        if marked and all((source in second) != (target in second) for source, target, _ in ties):
            return name, second
    return "", set()


def _frame(ids: dict[str, list[str]], facts: list[Facts]) -> pd.DataFrame:
    keys = dict.fromkeys(key for values in facts for key in values if key not in IGNORED)
    columns = {str(key): [values.get(key) for values in facts] for key in keys}
    return pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in (ids | columns).items()})


def read_gml(file: Table, data: bytes) -> Table:
    import networkx as nx

    # networkx takes only ASCII, and refuses a repeated edge unless the file calls itself a multigraph.
    text = as_utf8(file, data).decode().encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(
        r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", re.sub(r"\bmultigraph [01]", "", text), count=1
    )
    return graph_table(file, nx.parse_gml(text, label=None), "label", "name")


def _xml(file: Table, data: bytes) -> ElementTree.Element:
    """The root, without namespaces: each version of a format and each tool has its own."""
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise InputError(f"{file.name} defines XML entities, which are not read. Export it without them.")
    root = ElementTree.fromstring(data.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.find(".//hyperedge") is not None or len(root.findall("graph")) != 1:
        raise InputError(
            f"{file.name} has hyperedges or several graphs, which are not read. Export one graph."
        )
    return root


def read_graphml(file: Table, data: bytes) -> Table:
    root = _xml(file, data)
    keys = {key.get("id"): key for key in root.findall("key") if "yfiles.type" not in key.attrib}

    def facts(element: ElementTree.Element) -> Facts:
        given = {data.get("key"): data.text for data in element.findall("data")}
        found = {"label": drawn} if (drawn := element.findtext(f"data//{element.tag.title()}Label")) else {}
        for code, key in keys.items():
            text = given.get(code, key.findtext("default"))
            if text is not None and key.get("for", "all") in (element.tag, "all"):
                found[key.get("attr.name", str(code))] = text
        return found

    usual = str(root.findall("graph")[0].get("edgedefault") == "directed").lower()
    nodes = {node.get("id"): facts(node) for node in root.iter("node")}
    ties = [(edge, edge.get("directed", usual) in ("true", "1"), facts(edge)) for edge in root.iter("edge")]
    # igraph numbers its nodes n0, n1, ... and keeps their names in an attribute.
    numbered = all(re.fullmatch(r"n\d+", str(node)) for node in nodes)
    return _xml_table(file, nodes, ties, *["name"] * numbered)


def read_gexf(file: Table, data: bytes) -> Table:
    """networkx's reader knows only some of Gephi's namespaces, and loses time stamps."""
    root = _xml(file, data)
    graph = root.findall("graph")[0]
    changing: set[str | None] = set()
    declared = [(group.get("class"), each) for group in graph.findall("attributes") for each in group]
    titles = {(part, each.get("id")): each.get("title", each.get("id")) for part, each in declared}
    defaults = [(part, each.get("title"), each.findtext("default")) for part, each in declared]

    def facts(element: ElementTree.Element) -> Facts:
        found = {title: value for part, title, value in defaults if part == element.tag and value}
        found |= {name: value for name, value in element.items() if name in ("label", "weight", "kind")}
        given = [
            (each.get("for", each.get("id")), each.get("value")) for each in element.findall("attvalues/*")
        ]
        given = [(titles.get((element.tag, key), key), value) for key, value in given]
        changing.update(title for title, count in Counter(title for title, _ in given).items() if count > 1)
        return found | dict(reversed(given))

    def spells(edge: ElementTree.Element) -> list[Facts]:
        found = []
        for spell in [*edge.findall("spells/*"), *edge.findall("slices/*")] or [edge]:
            start = spell.get("start") or spell.get("startopen") or spell.get("timestamp")
            stamps = re.findall(r"[^\s<>\[\],]+", spell.get("timestamps", ""))
            spans = re.findall(r"\[([^,\]]+),([^\]]+)\]", spell.get("intervals", ""))
            spans = spans or [(time, spell.get("end") or spell.get("endopen")) for time in stamps or [start]]
            found += [{k: v for k, v in zip(("time", "until"), span, strict=True) if v} for span in spans]
        return found

    usual = graph.get("defaultedgetype", "undirected")
    nodes = {node.get("id"): facts(node) for node in graph.iter("node")}
    ties = [
        (edge, edge.get("type", usual) == "directed", facts(edge) | spell)
        for edge in graph.iter("edge")
        for spell in spells(edge)
    ]
    if changing:
        file.note(f"took the first value of {examples(sorted(changing, key=str))}, which changes over time.")
    return _xml_table(file, nodes, ties, "label")


def _xml_table(
    file: Table, nodes: dict[Any, Facts], edges: list[tuple[ElementTree.Element, bool, Facts]], *naming: str
) -> Table:
    directed = any(one_way for _, one_way, _ in edges)
    ties = [(edge.attrib["source"], edge.attrib["target"], facts) for edge, _, facts in edges]
    if directed and not all(one_way for _, one_way, _ in edges):
        for _, one_way, facts in edges:
            facts["direction"] = "directed" if one_way else "undirected"
    unlisted: dict[Any, Facts] = {end: {} for tie in ties for end in tie[:2] if end not in nodes}
    return _table(file, nodes | unlisted, ties, directed, *naming)


def read_pajek(file: Table, data: bytes) -> Table:
    """networkx's reader fails on unlisted vertices, lists and two modes, and merges arcs with edges."""
    names: dict[str, Facts] = {}
    ties: list[tuple[str, str, Facts]] = []
    lines, section, relation, first_mode, matrix_row = [], "", "", 0, 0
    for line, words in _pajek_network(file, as_utf8(file, data).decode()):
        if words[0].startswith("*"):
            section, relation, matrix_row = words[0].lower(), "".join(words[2:3]), 0
            if section == "*vertices":
                limits.check_limit(file.name, int(words[1]), limits.MOST_ACTORS, "actors")
                first_mode = int(relation) if relation.isdecimal() else 0
                for at in range(1, int(words[1]) + 1):
                    names[str(at)] = {"name": at} | ({"bipartite": at > first_mode} if first_mode else {})
        elif section == "*vertices" and words[0] in names:
            names[words[0]]["name"] = "".join(words[1:2]) or words[0]
        elif section in PAJEK_TIES:
            matrix_row += 1
            if section == "*matrix":
                # The columns of a two-mode matrix are the vertices that follow the first mode.
                cells = enumerate(words, 1 + first_mode * (len(words) < len(names)))
                found = [(str(matrix_row), str(at), cell) for at, cell in cells if cell.strip("0.")]
            elif section.endswith("list"):
                found = [(words[0], target, "") for target in words[1:]]
            else:
                found = [(words[0], "".join(words[1:2]), "".join(filter(NUMBER.fullmatch, words[2:3])))]
            direction = "undirected" if section.startswith("*edges") else "directed"
            for source, target, weight in found:
                if source not in names or target not in names:
                    raise file.error(line, f"{quoted(' '.join(words))} does not join two of the vertices.")
                ties.append((source, target, {"weight": weight, "label": relation, "direction": direction}))
                lines.append(line)
    table = _table(file, names, ties, True, "name")
    if not table.aliases:
        file.note("several vertices share a name, so their numbers are the ids.")
    return replace(table, cells=table.cells.set_axis(lines), unit="line")


def _pajek_network(file: Table, text: str) -> list[tuple[int, list[str]]]:
    """The numbered lines of one network. A project file may hold several, and partitions and vectors."""
    networks: dict[str, list[tuple[int, list[str]]]] = {}
    current, unread = networks.setdefault("", []), set()
    for line, content in enumerate(text.split("\n"), 1):
        words = ["".join(word) for word in PAJEK_WORD.findall(content)]
        keyword = words[0].lower() if words else "%"
        if keyword == "*network":
            name = " ".join(words[1:])
            current = networks.setdefault(name if name and name not in networks else f"{name}#{line}", [])
        elif keyword.startswith("*") and keyword not in ("*vertices", *PAJEK_TIES):
            current = []
            unread.add(" ".join(words))
        elif not keyword.startswith("%"):
            current.append((line, words))
            unread.update(["time intervals"] * bool(re.fullmatch(r"\[[-\d,*]+\]", words[-1])))
    if unread:
        file.note(f"left out {examples(sorted(unread), 10)}.")
    names = [name for name, lines in networks.items() if lines]
    return networks[choose_part(file, names, EDGES, "network") if len(names) != 1 else names[0]]

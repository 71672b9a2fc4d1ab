import numpy as np
import pytest

from helpers import ROOT
from ontologies import REAL, build, needs_real_data
from tilewise.align.clean.rules import clean
from tilewise.align.matcher.builtin import propose
from tilewise.align.ontology import LINKS
from tilewise.align.partition import partition
from tilewise.align.read.load import read_ontology
from tilewise.align.reference import compare


def align(source, target, background=(), subsumptions=False):
    kept, _ = clean(propose(source, target, list(background), subsumptions), source, target)
    return {(m.source[2:], m.relation, m.target[2:]) for m in kept}


def same(*pairs):
    return {(a, "=", b) for a, b in pairs}


def test_names_synonyms_and_slips_match_but_series_do_not():
    ours = ["Wing_Mirrors", "bonnet", "twin carburettor kit", "cylinder 1", "left door"]
    theirs = ["mirror, wing", "hood", "twin carburetor kit", "cylinder 2", "right door"]
    source = build("s", {name: ["car part"] for name in ours}, synonyms={"bonnet": "hood"})
    target = build("t", {name: ["car part"] for name in theirs})
    expected = same(("car part", "car part"), *zip(ours[:3], theirs[:3], strict=True))
    assert align(source, target) == expected


LOOKALIKES = [
    ("C", "C#"),
    ("AND gate", "OR gate"),
    ("0.5 percent saline", "0.05 percent saline"),
    ("age < 18", "age > 18"),
    ("-20 freezer", "20 freezer"),
    ("hepatitis A virus", "hepatitis virus"),
    ("X chromosome", "chromosome 10"),
    ("AIDS", "aid"),
    ("काम", "कम"),
    ("Austria", "Australia"),
    ("DNA to RNA conversion", "RNA to DNA conversion"),
    ("history of philosophy", "philosophy of history"),
]


def test_lookalikes_do_not_match():
    source, target = (
        build(side, {pair[i]: ["thing"] for pair in LOOKALIKES}) for i, side in enumerate("st")
    )
    assert align(source, target) == same(("thing", "thing"))


def test_the_very_same_name_beats_a_variant():
    source, target = build("s", {"news": []}), build("t", {"new": [], "news": []})
    assert align(source, target) == same(("news", "news"))


def test_a_swap_of_words_is_learnt_from_synonyms():
    synonyms = {"boot lid": "trunk lid", "boot lock": "trunk lock"}
    source = build(
        "s", {"boot lid": [], "boot lock": [], "boot floor light": []}, synonyms=synonyms
    )
    target = build("t", {"trunk floor light": []})
    assert align(source, target) == same(("boot floor light", "trunk floor light"))
    assert align(build("s", {"boot floor light": []}), target) == set()


def test_structure_chooses_between_homonyms():
    source = build("s", {"a": ["animal"], "b": ["device"]}, synonyms={"a": "mouse", "b": "mouse"})
    target = build("t", {"mouse": ["device"], "animal": []})
    assert ("b", "=", "mouse") in align(source, target)


def test_initials_stand_for_words():
    source, target = (
        build("s", {"EU member": ["state"]}),
        build("t", {"member of the European Union": ["state"]}),
    )
    assert ("EU member", "=", "member of the European Union") in align(source, target)


def test_background_mediates_by_name_and_by_cross_reference():
    source, target = build("s", {"lorry": [], "K_1": []}), build("t", {"truck": [], "L_2": []})
    mediator = build(
        "m",
        {"lorry": [], "van": []},
        synonyms={"lorry": "truck"},
        xrefs={"van": ["s:K_1", "t:L_2"]},
    )
    assert align(source, target) == set()
    assert align(source, target, [mediator]) == same(("lorry", "truck"), ("K_1", "L_2"))


def test_subsumptions_only_when_asked():
    source, target = (
        build("s", {"sports car": [], "boat": []}),
        build("t", {"car": [], "rowing boat": []}),
    )
    assert align(source, target) == set()
    assert align(source, target, subsumptions=True) == {
        ("sports car", "<", "car"),
        ("boat", ">", "rowing boat"),
    }


def test_properties_match_by_name_and_signature(tmp_path):
    lab, inventory = (ROOT / "config/example" / name for name in ["lab.ttl", "inventory.ofn"])
    turned = lab.read_text().replace(
        "domain :Equipment ; rdfs:range :Supplier", "domain :Supplier ; rdfs:range :Equipment"
    )
    (tmp_path / "turned.ttl").write_text(turned)
    for path, matches in (lab, True), (tmp_path / "turned.ttl", False):
        found = propose(read_ontology(path, {}), read_ontology(inventory, {}), [], False)
        assert any(m.source.endswith("#hasSupplier") for m in found) == matches


def test_a_very_deep_hierarchy():
    chain = {f"level {i}": [f"level {i - 1}"] for i in range(1, 3000)}
    source, target = build("s", chain), build("t", chain)
    assert len(align(source, target)) == 3000
    assert len(partition(source, target, [], 3)) == 3


def in_parts(source, target, count):
    pieces = partition(source, target, [], count)
    proposed = [
        m for s, t in pieces for m in propose(source.subset(s), target.subset(t), [], False)
    ]
    return pieces, clean(proposed, source, target)[0]


def test_parts_are_balanced_cut_no_relation_and_bring_strays_together(rng):
    names = ["".join(rng.choice(list("bcdfgklmnprt"), 9)) for _ in range(900)]
    tree = {name: [names[rng.integers(i)]] for i, name in enumerate(names[:800]) if i}
    source = build("s", tree | {f"{name} wheel": [] for name in names[800:]})
    target = build("t", tree | {f"{name}a wheel": [] for name in names[800:]})
    pieces, kept = in_parts(source, target, 8)

    sizes = [len(s) + len(t) for s, t in pieces]
    assert max(sizes) <= 2 * np.mean(sizes) and sum(sizes) < 1.5 * 1800
    for k, side in enumerate([source, target]):
        for entity in range(len(side)):
            linked = {entity}.union(*(getattr(side, link)[entity] for link in LINKS))
            assert any(linked <= piece[k] for piece in pieces)
    assert len(kept) == 900


def f1(mappings, reference):
    found, expected = compare(mappings, reference)
    return 2 * len(found & expected) / (len(found) + len(expected))


@needs_real_data
def test_anatomy_whole_and_in_eight_parts():
    source, target = (
        read_ontology(REAL / f"anatomy/{name}.owl", {}) for name in ["mouse", "human"]
    )
    whole = f1(
        clean(propose(source, target, [], False), source, target)[0], REAL / "anatomy/reference.rdf"
    )
    assert whole >= 0.90
    assert f1(in_parts(source, target, 8)[1], REAL / "anatomy/reference.rdf") == pytest.approx(
        whole, abs=0.005
    )

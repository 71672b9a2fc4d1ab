import gzip
from dataclasses import replace

import pyhornedowl
import pytest
from pyoxigraph import RdfFormat, parse, serialize

from ontologies import REAL, needs_real_data
from scripts.align.load_ontology import load_ontology
from tilewise.align.owl import write_owl
from tilewise.align.read.load import read_ontology
from tilewise.align.store import open_ontology, write_ontology
from tilewise.align.words import content, normalise
from tilewise.runtime.errors import InputError

PREFIXES = """
@prefix : <http://purl.obolibrary.org/obo/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix o: <http://www.geneontology.org/formats/oboInOwl#> .
"""
TURTLE = f"""{PREFIXES}
:x.owl a owl:Ontology .
:X_1 a owl:Class ; rdfs:label "organ" ; owl:disjointWith :X_2 .
:X_2 a owl:Class ; rdfs:label "body & <soul>" .
:X_3 a owl:Class ; rdfs:label "cœur" ; o:hasExactSynonym "the \\"pump\\"" ;
  o:hasBroadSynonym "muscle" ; o:hasDbXref "Y:7" ; rdfs:subClassOf :X_1, :X_4,
  [ a owl:Restriction ; owl:onProperty :BFO_0000050 ; owl:someValuesFrom :X_2 ] .
:X_4 a owl:Class ; rdfs:label "old" ; owl:deprecated true .
:BFO_0000050 a owl:ObjectProperty ; rdfs:label "part of" ; rdfs:domain :X_1 ; rdfs:range :X_2 .
"""
OBO = r"""format-version: 1.2
ontology: x

[Term]
id: X:1
name: organ
disjoint_from: X:2 ! body

[Term]
id: X:2
name: body & <soul> ! a comment

[Term]
id: X:3
name: cœur
synonym: "the \"pump\"" EXACT []
broad_synonym: "muscle" []
xref: Y:7 "elsewhere"
is_a: X:1 {source="us"} ! organ
is_a: X:4
relationship: part_of X:2 ! body

[Term]
id: X:4
name: old
is_obsolete: true

[Typedef]
id: BFO:0000050
name: part of
domain: X:1
range: X:2
"""
FUNCTIONAL = r"""Prefix(:=<http://purl.obolibrary.org/obo/>)
Prefix(o:=<http://www.geneontology.org/formats/oboInOwl#>)
Prefix(rdfs:=<http://www.w3.org/2000/01/rdf-schema#>)
Prefix(owl:=<http://www.w3.org/2002/07/owl#>)
Ontology(<http://purl.obolibrary.org/obo/x.owl>
Declaration(ObjectProperty(:BFO_0000050))
ObjectPropertyDomain(:BFO_0000050 :X_1) ObjectPropertyRange(:BFO_0000050 :X_2)
AnnotationAssertion(rdfs:label :BFO_0000050 "part of") AnnotationAssertion(rdfs:label :X_1 "organ")
AnnotationAssertion(rdfs:label :X_2 "body & <soul>") AnnotationAssertion(rdfs:label :X_3 "cœur")
AnnotationAssertion(o:hasExactSynonym :X_3 "the \"pump\"")
AnnotationAssertion(o:hasBroadSynonym :X_3 "muscle") AnnotationAssertion(o:hasDbXref :X_3 "Y:7")
AnnotationAssertion(owl:deprecated :X_4 "true")
DisjointClasses(:X_1 :X_2) SubClassOf(:X_3 :X_1) SubClassOf(:X_3 :X_4)
SubClassOf(:X_3 ObjectSomeValuesFrom(:BFO_0000050 :X_2))
)
"""
RDF_XML = serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.RDF_XML).decode()
OWL_XML = pyhornedowl.open_ontology_from_string(FUNCTIONAL, "ofn").save_to_string("owx")
SYNTAXES = {
    "Turtle": TURTLE,
    "N-Triples": serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.N_TRIPLES),
    "RDF/XML": RDF_XML,
    "RDF/XML in UTF-16": RDF_XML.replace("UTF-8", "UTF-16").encode("utf-16"),
    "RDF/XML with a BOM": "\ufeff" + RDF_XML,
    "RDF/XML with entities": RDF_XML.replace(">organ<", ">&word;<").replace(
        "<rdf:RDF", '<!DOCTYPE rdf:RDF [<!ENTITY word "organ">]><rdf:RDF'
    ),
    "OWL/XML": OWL_XML,
    "functional": FUNCTIONAL,
    "OBO": OBO,
    "OBO with CRLF": OBO.replace("\n", "\r\n"),
    "OBO from Windows": OBO.encode("cp1252"),
    "gzipped OBO": gzip.compress(OBO.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(text, imports=None):
        path = tmp_path / "any.owl"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_ontology(path, imports or {})

    return read


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_every_syntax_gives_the_same_ontology(read, syntax):
    found = read(SYNTAXES[syntax])
    assert found.names == [
        ["part of"],
        ["organ"],
        ["body & <soul>"],
        ["cœur", 'the "pump"', "muscle"],
    ]
    assert found.name_types[3] == ["label", "exact", "broad"]
    assert (found.parents[3], found.wholes[3], found.xrefs[3]) == ([1], [2], ["Y:7"])
    assert (found.domains[0], found.ranges[0], found.disjoint) == ([1], [2], [[], [0], [0], []])
    assert found == read(TURTLE)


def test_parquet_and_owl_parts_read_back(read, tmp_path):
    ontology = read(TURTLE)
    write_ontology(tmp_path / "x.parquet", ontology)
    assert open_ontology(tmp_path / "x.parquet") == ontology
    write_owl(ontology, tmp_path / "part.owl", ontology.iri)
    assert pyhornedowl.open_ontology_from_file(str(tmp_path / "part.owl"), "rdf").get_classes()
    assert read_ontology(tmp_path / "part.owl", {}) == replace(ontology, xrefs=[[]] * 4)


def test_every_two_of_several_disjoint_classes_are_disjoint(read):
    found = read(
        FUNCTIONAL.replace("DisjointClasses(:X_1 :X_2)", "DisjointClasses(:X_1 :X_2 :X_3)")
    )
    assert set(found.disjoint[2]) & set(found.disjoint[3])


def test_skos_concepts_with_their_languages(read):
    found = read(f"""{PREFIXES}
        :a a skos:Concept ; skos:prefLabel "Beil"@de, "axe"@en ; skos:altLabel "hatchet"@en-GB .
        :b a skos:Concept ; skos:narrower :a .""")
    assert found.kinds == ["concept"] * 2 and found.parents == [[1], []]
    assert (found.names[0], found.languages[0]) == (
        ["axe", "Beil", "hatchet"],
        ["en", "de", "en-gb"],
    )


def test_imports_are_skipped_and_named_unless_given_a_file(read, tmp_path, caplog):
    text = f"{PREFIXES} :top owl:imports :x.owl, :other . :A a owl:Class ."
    assert len(read(text).skipped_imports) == 2
    (tmp_path / "x.obo").write_text(OBO.replace("ontology: x", "import: http://example.org/deeper"))
    imports = {"http://purl.obolibrary.org/obo/x.owl": str(tmp_path / "x.obo")}
    load_ontology(tmp_path / "any.owl", imports, tmp_path / "loaded.parquet")
    assert len(open_ontology(tmp_path / "loaded.parquet")) == 5
    assert "skipped 2 imports" in caplog.text and "http://example.org/deeper" in caplog.text


def with_doctype(declarations, reference):
    return RDF_XML.replace("<rdf:RDF", f"<!DOCTYPE rdf:RDF [{declarations}]><rdf:RDF").replace(
        ">organ<", f">{reference}<"
    )


NESTED = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
DEEP = "ObjectComplementOf(" * 5000 + ":X_1" + ")" * 5000
REFUSED = {
    "empty": ("", "no classes"),
    "a table": ("gene,a,b\ng1,1,2\n", "cannot be read as an ontology"),
    "a web page": ("<html><body>Not found</body></html>", "root element is <html>"),
    "binary": (bytes(range(256)), "cannot be read as an ontology"),
    "cut RDF/XML": (RDF_XML.removesuffix("</rdf:RDF>"), "line .*cut short"),
    "cut OWL/XML": (OWL_XML[:-40], "line .*cut short"),
    "cut Turtle": (TURTLE[:-20], "cannot be read as an ontology"),
    "cut functional": (FUNCTIONAL[:-20], "cannot be read as an ontology"),
    "cut OBO": (OBO[: OBO.index("pump")], "line 16: the file ends in mid-line"),
    "OBO cut in a name": (OBO[: OBO.index("gan")], "line 6: the file ends in mid-line"),
    "an undefined prefix": (FUNCTIONAL.replace(":X_4)", "y:X_4)"), "undefined prefix on line 13"),
    "an external DTD": (
        RDF_XML.replace("<rdf:RDF", '<!DOCTYPE r SYSTEM "x.dtd"><rdf:RDF'),
        "never read",
    ),
    "cut gzip": (gzip.compress(OBO.encode())[:-20], "cut short"),
    "expanding entities": (with_doctype(NESTED, "&e12;"), "expand without bound"),
    "an external entity": (with_doctype('<!ENTITY e SYSTEM "any.owl">', "&e;"), "never read"),
    "deep hierarchy": (
        PREFIXES + "".join(f":c{i} rdfs:subClassOf :c{i + 1} ." for i in range(5000)),
        "5,001 levels deep",
    ),
    "deep XML": (RDF_XML.replace("organ", "<a>" * 5000 + "</a>" * 5000), "nest more than 200"),
    "deep functional": (FUNCTIONAL.replace(":X_4)", DEEP + ")"), "nest more than 200"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(read, case):
    text, message = REFUSED[case]
    with pytest.raises(InputError, match="any.owl.*" + message):
        read(text)


def test_expanding_entities_that_are_never_used_cost_nothing(read):
    assert read(with_doctype(NESTED, "organ")) == read(TURTLE)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Neck_of_the_Femur", "femur neck"),
        ("HTTPServers", "http server"),
        ("Crohn's tumours", "Crohn tumor"),
        ("third ventricle", "III ventricles"),
        ("Süßwaren", "Suesswaren"),
        ("œsophagus", "esophagus"),
        ("movies and leaves", "movie & leaf"),
    ],
)
def test_spellings_of_one_name(a, b):
    assert content(normalise(a)) == content(normalise(b))


@pytest.mark.parametrize(
    ("a", "b"), [("CD4+ cell", "CD4- cell"), ("vitamin A", "vitamin"), ("type I", "type II")]
)
def test_names_that_differ(a, b):
    assert content(normalise(a)) != content(normalise(b))


@needs_real_data
@pytest.mark.slow
def test_every_real_ontology_loads():
    files = [
        path
        for path in REAL.rglob("*")
        if {".owl", ".obo", ".ofn"} & set(path.suffixes) or path.stem in ("source", "target")
    ]
    sizes = {path.name: read_ontology(path, {}).kinds.count("class") for path in files}
    assert len(files) > 40
    assert (sizes["mondo.owl.gz"], sizes["chebi-2013.owl.gz"]) == (27_990, 41_099)
    assert sizes["doid-2016.obo.gz"] == sizes["doid-2016.owl.gz"] == 6874

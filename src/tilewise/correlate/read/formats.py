"""What is known about the files that programs write, and about what people call things.

This module is data. Column names are compared in their `plain` form, so that `LFQ.intensity.a`
from R is `LFQ intensity a`.
"""

import re
from dataclasses import dataclass
from typing import Literal


def plain(name: str) -> str:
    """Return a name as words in lower case, with single spaces between them."""
    return name.lower() if name.isalnum() else " ".join(re.findall(r"[^\W_]+", name.lower()))


@dataclass(frozen=True)
class Format:
    """A program's table is recognised by a set of names together, never by one of its values'."""

    program: str
    signature: str  # Patterns with * and ?, between commas, each of which must match a column
    samples: str = ""  # The first of these patterns that matches has the values.
    annotations: str = ""  # Beside those of the signature, if there are no `samples`
    zero_is_missing: bool = False


FORMATS = [
    Format("MaxQuant", "*protein ids, ratio h l normalized *", "ratio h l normalized *"),
    Format("MaxQuant", "lfq intensity *", "lfq intensity *", zero_is_missing=True),
    Format(
        "MaxQuant",
        "reporter intensity corrected *",
        "reporter intensity corrected * *, reporter intensity corrected *",
        zero_is_missing=True,
    ),
    Format("MaxQuant", "*protein ids, intensity *", "intensity *", zero_is_missing=True),
    Format("FragPipe", "* maxlfq intensity", "* maxlfq intensity", zero_is_missing=True),
    Format("FragPipe", "protein probability, * intensity", "* intensity", zero_is_missing=True),
    Format("FragPipe", "protein probability, * spectral count", "* spectral count"),
    Format("Proteome Discoverer", "abundances normalized *", "abundances normalized *"),
    Format("Proteome Discoverer", "accession, abundance f*", "abundance f*"),
    Format("Spectronaut", "* pg quantity", "* pg quantity"),
    Format("Cufflinks", "tracking id, *fpkm", "*fpkm"),
    Format("GenomeStudio", "*avg signal*, *detection*", "*avg signal*"),
    Format("GenomeStudio", "*avg beta*, *detection*", "*avg beta*"),
    Format("DIA-NN", "protein group, n sequences", annotations="n proteotypic sequences"),
    Format("DESeq2", "basemean, log2foldchange", annotations="lfcse, stat, pvalue, padj, svalue"),
    Format("limma", "aveexpr, p value", annotations="logfc, t, f, adj p val, b, ci l, ci r"),
    Format("edgeR", "logcpm, pvalue", annotations="logfc*, f, lr, fdr, unshrunk logfc"),
    Format("featureCounts", "geneid, chr, start, end, strand, length"),
    Format("Cluster", "gweight", annotations="gorder"),
    Format("HOMER", "chr, start, end, copies", annotations="strand, length"),
]


@dataclass(frozen=True)
class SampleFormat:
    """A program writes a file for each sample. Its columns are given as `Format` has them."""

    program: str
    file: str  # The pattern of its files' names, by which they are picked out of a folder
    signature: str
    values: str


SAMPLE_FORMATS = [
    SampleFormat("salmon", "*quant.genes.sf*", "name, numreads", "numreads"),
    SampleFormat("salmon", "*quant.sf*", "name, numreads", "numreads"),
    SampleFormat("kallisto", "*abundance.tsv*", "target id, est counts", "est counts"),
    SampleFormat("RSEM", "*genes.results*", "gene id, expected count", "expected count"),
    SampleFormat("RSEM", "*isoforms.results*", "transcript id, expected count", "expected count"),
    SampleFormat("GDC", "*star_gene_counts.tsv*", "gene id, unstranded", "unstranded"),
    SampleFormat("GDC", "*mirnas.quantification.txt*", "mirna id, read count", "read count"),
    SampleFormat("STAR", "*ReadsPerGene.out.tab*", "v1, v2, v3, v4", "v[234]"),
]
STRANDED_PROGRAM = "STAR"  # Its columns count both strands, the first, and the second.
# What lies among samples' files and is no sample's
OTHER_FILES = re.compile(
    r"(readme|manifest|md5(sums?)?|checksums?|licen[sc]e|metadata|clinical|annotations?|coldata"
    r"|design|pheno(types?|data)?|targets|samples|groups|conditions|tx2gene|thumbs|desktop"
    r"|.*sample.?(sheet|info|table).*|gdc_manifest.*)(\..*)?|.*log\.(\w+\.)?out|.*sj\.out\.tab"
    r"|.*\.(summary|log|json|ya?ml|html|pdf|png|sh|r|py|md|md5|bam|bai|sam|h5|tar|zip|parcel)",
    re.IGNORECASE,
)
OTHER_FOLDERS = "logs", "results", "aux_info", "libParams"

# The rows that programs put among the features
OTHER_ROWS = re.compile(
    r"__\w+|EWEIGHT|EORDER"  # HTSeq; Cluster
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"  # Older HTSeq
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"  # STAR
)


@dataclass(frozen=True)
class Property:
    """Something about the features has such names and such values."""

    noun: str
    values: Literal["whole", "positive", "probability", "any"]
    names: str  # These are hardly ever a sample's. They are matched without spaces.
    hints: str  # A name with one of these words may well be.


PROPERTIES = [
    Property(
        "ids",
        "whole",
        r"u?id|gid|idref|gene|(gene|entrez(gene)?|ncbigene|locus(link)?|probe(set)?|transcript"
        r"|hgnc|tax|proteome)id|entrez(gene)?|(gene)?(name|symbol)|hugosymbol|description",
        r"ids?|accession|entrez|taxid",
    ),
    Property(
        "positions",
        "whole",
        r"chr|chrom|chromosome(name)?|seqnames?|genomiccoordinate"
        r"|(start|end)position|(chrom|tx|cds|gene)(start|end)(bp)?",
        r"start|end|stop|pos|position|coordinate|tss|bp|from|to|begin",
    ),
    Property("lengths", "whole", r"(gene|exon|transcript|tx|protein|sequence)?length|width", ""),
    Property(
        "lengths",
        "positive",
        r"eff(ective)?length",
        r"length|len|size|width|weight|kda|mass|mw|mz|rt|retention",
    ),
    Property(
        "p-values",
        "probability",
        r".*(pval|padj|adjp).*|fdr|qval(ue)?",
        r"p|q|pep|fdr|qval(ue)?|probability|detection",
    ),
    Property(
        "statistics",
        "any",
        r"strand|(percent(age)?)?(gene)?gccontent"
        r"|.*(basemean|aveexpr|logcpm|lfcse|log2?fc|foldchange).*",
        r"score|peptides|psms?|sequences|coverage|loc|rank|gc|fc|lfc|stat|statistic|cv"
        r"|percent(age)?|pct|share|10lg p|(num|number|count) of|^(n|num)(?= )",
    ),
]
ROW_NUMBERS = re.compile(r"|x( \d+)?|v1|1|unnamed \d+( \d+)?|index|level 0|row( .*)?|no|nr|n|s no")
START, END = re.compile(r"start|begin|from"), re.compile(r"end|stop|to")
SYMBOLS = re.compile(  # Without spaces
    r"(pr|pg|hugo|hgnc|mgi|external|associated|approved)?(gene)?(short)?symbols?"
    r"|(pg|external|associated)?gene(short)?names?|(pg)?genes?|featurename|hugo"
)
# A sample that is called so may be unlike all the others.
CONTROLS = re.compile(
    r"\b(blank|water|h2o|buffer|empty|ntc|neg|negative|control|ctrl|mock|input|igg|ref|reference"
    r"|pool|pooled|qc|standard|wt|normal|universal|baseline|vehicle|untreated|plasmid)\b"
)

# The words by which a family of columns is a measure of the samples, or is only about one
MEASURES = re.compile(
    r"\b(total intensity|intensity [lmh]|unique|razor|lfq|counts?|reads|numreads|tpm|fpkm"
    r"|rpkm|cpm|rpm|intensity|ibaq|abundances?|area|height|signal|beta"
    r"|quantity|ratio|raw|norm|normali[sz]ed|vst|rlog|log2|scaled|zscore|expr|expression|value|mean|avg)\b"
)
ANCILLARIES = re.compile(
    r"\b(p|p ?val(ue)?|q ?val(ue)?|padj|fdr|detection|detp|conf\d*|ci\d*|lo|low|lower|hi|high|upper"
    r"|cov|psms?|spec|se|sem|stderr|sd|std"
    r"|stdev|err|error|cv|var|n?beads|narrays|length|peptides|coverage|flag|call|status|quality)\b"
)

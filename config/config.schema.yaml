$schema: https://json-schema.org/draft/2020-12/schema
title: tilewise config
type: object
additionalProperties: false
properties:
  correlate:
    description: Jobs that go [from an expression matrix to clusters](../docs/correlate.md), or to a network.
    type: object
    propertyNames: &job_name
      description: a name of letters, digits, spaces, dots, hyphens and underscores
      pattern: '^\w([\w .-]{0,98}[\w.-])?$'
    additionalProperties:
      type: object
      additionalProperties: false
      required: [input]
      if: {properties: {network: {type: object}}}
      then:
        properties:
          methods:
            items:
              description: a network is made of correlations # Likewise completed on loading
          network:
            not: {properties: {top_k: {type: "null"}, min_abs: {type: "null"}}}
            description: nothing says which edges to keep; give top_k, min_abs or both
      properties:
        input:
          description: The matrix, as delimited text (plain or compressed), a workbook, parquet or `.h5ad`; or a folder or pattern with a file for each sample. A list of studies is joined on feature id.
          type: array
          items: {type: string, format: files}
          minItems: 1
          maxItems: 256
          uniqueItems: true
        samples_in:
          description: Whether the file's columns or its rows are the samples. It is never guessed.
          enum: [columns, rows]
          default: columns
        between:
          description: What to compare and cluster. With `network`, the default is features.
          enum: [samples, features]
          default: samples
          defaultWith: {network: features}
        methods:
          description: The measures. Each gives a matrix.
          type: array
          items: {} # The names in the table of measures, which are filled in on loading
          minItems: 1
          uniqueItems: true
          default: [pearson]
        linkages:
          description: The linkages, by their names in R. Each gives a tree for each method.
          type: array
          items: {enum: [ward.D, ward.D2, single, complete, average, mcquitty, median, centroid]}
          minItems: 1
          uniqueItems: true
          default: [ward.D2]
        clusters:
          description: The numbers of groups to try, and of clusters to cut each tree into. A single number is the choice. By default 2 to 8, as far as the data allow.
          type: array
          items: {type: integer, minimum: 1}
          uniqueItems: true
          default: []
        transform:
          description: "How the values are [prepared](../docs/correlate.md#preparation). `auto` tells counts and intensities from logs. `log2` is log2(x + 1). For counts, `log_cpm` first scales each sample to a million, and `log_tmm` filters and normalises as edgeR does."
          enum: [auto, none, log2, log_cpm, log_tmm]
          default: auto
        top_variable:
          description: Use only this many features, those of highest variance after the transform, ignoring missing values. Of equals, the earlier are kept. By default every feature.
          type: [integer, "null"]
          minimum: 1
          default: null
        min_overlap:
          description: A pair with fewer values in common is NA. By default 3, and 10 for a network. It is never taken as more than the length of the vectors.
          type: [integer, "null"]
          minimum: 1
          default: null
        precision:
          description: "`single` multiplies about twice as fast, and keeps about six digits. Kendall and networks are exact either way."
          enum: [double, single]
          default: double
        annotations:
          description: A table about the samples, for the report, with a column of their ids.
          type: [string, "null"]
          format: file
          default: null
        samples:
          description: "Keep only the samples with these annotations, before anything else is computed, as in `{sample_type: [Primary Tumor]}`."
          type: object
          additionalProperties: {type: array, items: &cell {type: [string, number, boolean]}, minItems: 1}
          default: {}
        batch:
          description: "[Remove batch effects](../docs/study.md#batches) by ComBat. A bare name sets `column`."
          type: [object, "null"]
          additionalProperties: false
          required: [column]
          shortFor: column
          default: null
          properties:
            column:
              description: The annotation that gives each sample's batch, or `study` for joined inputs.
              type: string
            keep:
              description: The annotations whose effects are to be protected, such as the diagnosis.
              type: array
              items: {type: string}
              uniqueItems: true
              default: []
            regardless:
              description: Go on even if the batches are strongly associated with an annotation that is not kept.
              type: boolean
              default: false
        survival:
          description: The columns for [survival](../docs/study.md#survival). By default a usual pair is found by name, and `false` leaves survival out.
          type: [object, boolean]
          additionalProperties: false
          default: {}
          properties:
            time:
              description: The time to the event or the end of follow-up. Of several columns, each patient's largest counts.
              type: array
              items: {type: string}
              default: []
            event:
              description: Whether the event happened.
              type: [string, "null"]
              default: null
            event_values:
              description: The values of `event` that mean it happened, where that is not evident.
              type: array
              items: *cell
              default: []
            adjust:
              description: The annotations that Cox's model adjusts for.
              type: array
              items: {type: string}
              uniqueItems: true
              default: []
            patient:
              description: The annotation that tells which samples are of one patient, where no barcode or usual name does.
              type: [string, "null"]
              default: null
        gene_sets:
          description: GMT files, whose sets are [tested for each group's markers](../docs/study.md#gene-sets).
          type: array
          items: {type: string, format: file}
          uniqueItems: true
          default: []
        assign:
          description: "Other cohorts to [place in the groups](../docs/study.md#new-patients), as in `{validation: other.tsv}`. In place of a path, give `input` with any of the keys from `sample_columns` to `header`."
          type: object
          propertyNames: *job_name
          additionalProperties: # The keys for reading are filled in on loading.
            type: object
            additionalProperties: false
            required: [input]
            shortFor: input
            properties:
              input: {type: string, format: files}
          default: {}
        resamples:
          description: The number of resamples behind the stability of each tree's cuts.
          type: integer
          minimum: 10
          maximum: 10000
          default: 100
        seed:
          description: The seed of those resamples, of the groups, and of the tests against annotations.
          type: integer
          minimum: 0
          default: 1
        network:
          description: Write the strongest edges in place of the matrix and tree. Give `top_k`, `min_abs` or both.
          type: [object, "null"]
          additionalProperties: false
          default: null
          properties:
            top_k:
              description: The number of edges to keep for each source, by absolute value.
              type: [integer, "null"]
              minimum: 1
              default: null
            min_abs:
              description: The least absolute value of an edge.
              type: [number, "null"]
              exclusiveMinimum: 0
              maximum: 1
              default: null
        sample_columns:
          description: The columns that hold the values, by name or by a pattern with `*` and `?`, such as `"LFQ intensity *"`. By default they are [told from evidence](../docs/input.md#which-columns-are-samples). `"*"` alone takes every doubtful column for a sample.
          type: array
          items: {type: string}
          default: []
        ignore_columns:
          description: Columns of the file to skip, by name or by a pattern with `*` and `?`. Each must match a column.
          type: array
          items: {type: string}
          default: []
        id_column:
          description: The column that holds the ids. By default the first without repeats before the values, else the first.
          type: [string, "null"]
          default: null
        repeated_samples:
          description: Where a sample has several columns, the one to use, by its number among them or its second heading.
          type: [integer, string, "null"]
          minimum: 1
          default: null
        sheet:
          description: The sheet to read, in a workbook where several hold data, or the layer of an `.h5ad` file.
          type: [string, "null"]
          default: null
        decimal:
          description: The decimal mark, for the rare file whose numbers do not settle it. The other of the two then marks thousands.
          enum: [auto, ".", ","]
          default: auto
        header:
          description: Whether the first row holds names, where that is not plain. Without a header the columns are `V1`, `V2`, and so on.
          type: [boolean, "null"]
          default: null
        blocks:
          description: The number of blocks (of each study, between samples), which changes no result. `auto` goes by the shape of the matrix.
          type: [integer, string]
          minimum: 1
          maximum: 256
          if: {type: string}
          then: {enum: [auto]}
          default: auto
        parts:
          description: The number of jobs that read an uncompressed input, which changes no result. `auto` is one up to 2 GiB, and then one for each GiB.
          type: [integer, string]
          minimum: 1
          maximum: 1000
          if: {type: string}
          then: {enum: [auto]}
          default: auto
        max_vectors:
          description: A run that would compare more samples or features than this stops, and states what it would need.
          type: integer
          minimum: 2
          default: 65536
  align:
    description: "Jobs that [align ontologies](../docs/align.md). Give one of: `source` with `target`, `ontologies`, or `pairs`."
    type: object
    propertyNames: *job_name
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        source:
          description: With `target`, the one pair to align.
          type: [string, "null"]
          format: file
          default: null
        target:
          description: With `source`, the one pair to align.
          type: [string, "null"]
          format: file
          default: null
        reference:
          description: The right alignment of `source` and `target`, as Alignment RDF or SSSOM. It is used only for scores.
          type: [string, "null"]
          format: file
          default: null
        ontologies:
          description: Files of which every pair is aligned.
          type: array
          items: {type: string, format: file}
          uniqueItems: true
          default: []
        pairs:
          description: A TSV or CSV with the columns `source` and `target`, and optionally `reference` and `name`.
          type: [string, "null"]
          format: file
          default: null
        imports:
          description: A local file for each IRI in `owl:imports` that should be read. Nothing is ever fetched.
          type: object
          additionalProperties: {type: string, format: file}
          default: {}
        background:
          description: Ontologies that mediate between the two, for the built-in matcher.
          type: array
          items: {type: string, format: file}
          uniqueItems: true
          default: []
        subsumptions:
          description: Whether the built-in matcher also says what is narrower or broader.
          type: boolean
          default: false
        parts:
          description: The number of parts of each pair. `auto` goes by the number of entities, and 1 never partitions.
          type: [integer, string]
          minimum: 1
          maximum: 1000
          if: {type: string}
          then: {enum: [auto]}
          default: auto
        matcher:
          description: "`builtin`; `logmap`; or a shell command with {source}, {target} and {output}."
          type: string
          default: builtin
        jar:
          description: LogMap's jar.
          type: [string, "null"]
          format: file
          default: null
        watch: &watch
          description: The files and folders that a command or a compiled library of yours reads, in place of the whole working folder.
          type: array
          items: {type: string, format: path}
          default: []
        matcher_memory:
          description: The megabytes requested for an external matcher, and LogMap's heap.
          type: integer
          minimum: 100
          default: 4000
        timeout:
          description: The seconds that an external matcher may take for one part.
          type: integer
          minimum: 1
          default: 3600
        retries:
          description: How often an external matcher is tried again after it fails.
          type: integer
          minimum: 0
          default: 2
  tables:
    description: Jobs that [run a list of steps on a table](../docs/tables.md).
    type: object
    propertyNames: *job_name
    additionalProperties:
      type: object
      additionalProperties: false
      required: [input]
      properties:
        input:
          description: The table, as delimited text (plain or compressed), a workbook or parquet.
          type: string
          format: file
        steps:
          description: Each takes a table and gives a table. The table below has their settings.
          type: array
          items: {type: [object, string]}
          maxItems: 100
          default: []
        sheet: &table_sheet
          description: The sheet of a workbook.
          type: [string, "null"]
          default: null
        separator: &table_separator
          description: The character between fields, where the first lines do not settle it.
          enum: [",", ";", "\t", "|", " ", ":", null]
          default: null
        decimal: &table_decimal
          description: The decimal mark, where the numbers do not settle it. The other of the two then marks thousands.
          enum: [auto, ".", ","]
          default: auto
        header: &table_header
          description: Whether the first row holds names, where that is not plain. Without a header the columns are `V1`, `V2`, and so on.
          type: [boolean, "null"]
          default: null
        dates: &table_dates
          description: Whether 01/02/2024 has the day or the month first, where no date in the file shows it.
          enum: [auto, day_first, month_first]
          default: auto
        totals: &table_totals
          description: What to do with rows that sum up the others. `auto` drops those that their labels and values both show, and asks about the doubtful ones.
          enum: [auto, keep, drop]
          default: auto
        watch: *watch
        text_columns: &table_text_columns
          description: Columns of delimited text to keep as they are written, NA too.
          type: array
          items: {type: string}
          default: []
        blocks:
          description: The least number of blocks. `auto` gives each about 4 million cells.
          type: [integer, string]
          minimum: 1
          maximum: 10000
          if: {type: string}
          then: {enum: [auto]}
          default: auto
        parts:
          description: The number of jobs that read the input, and that compute the first statistic.
          type: [integer, string]
          minimum: 1
          maximum: 1000
          if: {type: string}
          then: {enum: [auto]}
          default: auto
  optimize:
    description: Jobs that [search for a Pareto front](../docs/optimize.md).
    type: object
    propertyNames: *job_name
    additionalProperties:
      type: object
      additionalProperties: false
      required: [problem]
      properties:
        problem:
          description: The name of one of pymoo's benchmarks, or a problem with one of `benchmark`, `function`, `command` and `panel`.
          type: [object, string]
          additionalProperties: false
          properties:
            benchmark:
              description: The name of one of pymoo's benchmarks.
              type: [string, "null"]
              default: null
            options:
              description: The benchmark's arguments, such as n_var and n_obj.
              type: object
              additionalProperties: {type: [number, boolean, string]}
              default: {}
            function:
              description: As file.py:name. It takes a dict of the variables, and gives a dict of the objectives and constraints.
              type: [string, "null"]
              default: null
            setup:
              description: As file.py:name. Each worker calls it once with the paths in `data`, and `function` gets its result as a second argument.
              type: [string, "null"]
              default: null
            command:
              description: A shell command, in which {x} stands for the variable x. It prints the objectives and constraints.
              type: [string, "null"]
              default: null
            variables:
              description: "By name: [low, high] for a real, {type: integer, bounds: [low, high]}, or binary."
              type: object
              maxProperties: 1000
              default: {}
              additionalProperties:
                items: {type: [number, string]}
                additionalProperties: false
                properties:
                  type: {enum: [real, integer, binary], default: real}
                  bounds: {type: array, items: {type: [number, string]}}
            objectives:
              description: Their names. All are minimised.
              type: array
              items: {type: string}
              maxItems: 20
              default: []
            constraints:
              description: The names of further values, which a feasible point keeps at or below 0.
              type: array
              items: {type: string}
              default: []
            data:
              description: The files that `setup` is given. A change to one, as to any that the code reads, reruns the search.
              type: array
              items: {type: string, format: file}
              default: []
            panel:
              description: The name of a correlate job, from whose features a gene panel is chosen.
              type: [string, "null"]
              default: null
            max_features:
              description: The size of the largest panel.
              type: integer
              minimum: 1
              maximum: 1000
              default: 30
        algorithm:
          description: "`nsga2`, `spea2`, `pesa2`, `smpso` or `gde3`; for one objective also `ga`, `de` or `pso`. By default `nsga2`, or `ga` for one objective."
          type: [string, "null"]
          if: {type: string}
          then: {enum: [nsga2, spea2, pesa2, smpso, gde3, ga, de, pso]}
          default: null
        population:
          description: The size of the population, swarm or archive.
          type: integer
          minimum: 4
          maximum: 5000
          default: 100
        evaluations:
          description: The number of evaluations for each seed.
          type: integer
          minimum: 4
          maximum: 10000000
          default: 25000
        seeds:
          description: Each gives an independent search, as one job.
          type: array
          items: {type: integer, minimum: 0, maximum: 4294967295}
          minItems: 1
          uniqueItems: true
          default: [1]
        in_flight:
          description: Search asynchronously, with this many evaluations queued or running. By default the search goes by generations.
          type: [integer, "null"]
          minimum: 1
          maximum: 100000
          default: null
        timeout:
          description: The seconds after which an evaluation is ended and recorded as failed.
          type: number
          exclusiveMinimum: 0
          default: 3600
        watch: *watch
        warm_start:
          description: Whether a changed problem starts from the last population of its previous version.
          type: boolean
          default: false
        reference_point:
          description: The point against which hypervolume is measured. By default a little beyond the worst values on the fronts.
          type: array
          items: {type: number}
          default: []
        evaluator:
          description: Where the evaluations run, which changes no result.
          type: object
          additionalProperties: false
          default: {}
          properties:
            engine:
              description: Dask and Spark are extras.
              enum: [processes, dask, spark]
              default: processes
            workers:
              description: The evaluations that run at once, for each seed. By default the job's cores, or all that a cluster at `address` has.
              type: [integer, "null"]
              minimum: 1
              maximum: 10000
              default: null
            address:
              description: A running Dask scheduler, or Spark's master URL.
              type: [string, "null"]
              default: null
            host:
              description: The address at which SLURM's workers or Spark's executors reach the job. By default its machine's name.
              type: [string, "null"]
              default: null
            slurm:
              description: Submit Dask's workers to SLURM, one job each.
              type: [object, "null"]
              additionalProperties: false
              default: null
              properties:
                partition:
                  description: a partition's name, without spaces
                  type: [string, "null"]
                  pattern: '^\S+$'
                  default: null
                account:
                  description: an account's name, without spaces
                  type: [string, "null"]
                  pattern: '^\S+$'
                  default: null
                minutes:
                  description: The time limit of each worker, after which another is submitted.
                  type: integer
                  minimum: 1
                  default: 240
                options:
                  description: Further options for sbatch.
                  type: array
                  items: {type: string, pattern: '^-.*$', description: "one option, such as --qos=long"}
                  default: []
            memory:
              description: The megabytes to request for each worker.
              type: integer
              minimum: 1
              default: 200
            seconds:
              description: What an evaluation usually takes, from which a cluster is asked for time.
              type: number
              exclusiveMinimum: 0
              default: 1
$defs:
  # The settings of each step of `tables`. A step that is given no keys sets the one under `shortFor`.
  # With `mappingFor`, its keys are the user's own.
  steps:
    filter:
      <<: &step {type: object, additionalProperties: false}
      shortFor: conditions
      required: [conditions]
      properties:
        conditions: &some_texts {type: array, items: {type: string}, minItems: 1}
    mutate: &expressions
      <<: *step
      mappingFor: columns
      properties:
        columns: {type: object, additionalProperties: {type: [string, number, boolean]}, minProperties: 1}
    transmute: *expressions
    summarise: *expressions
    summarize: *expressions
    arrange: {<<: *step, shortFor: by, required: [by], properties: {by: *some_texts}}
    distinct:
      <<: *step
      shortFor: columns
      properties:
        columns: &any_columns {type: array, items: {type: string}, default: []}
        keep_all: {type: boolean, default: false}
    slice:
      <<: *step
      shortFor: rows
      description: give one of rows, head and tail
      not:
        not:
          oneOf:
            - properties: {rows: {minItems: 1}}
            - properties: {head: {type: integer}}
            - properties: {tail: {type: integer}}
      properties:
        rows:
          type: array
          items:
            description: a row from 1 on, or a range such as "1:10", "2:end" or "1:9:2"; with a minus to drop it
            type: [integer, string]
            not: {const: 0}
            pattern: '^-?[1-9]\d{0,17}(:([1-9]\d{0,17}|end)(:[1-9]\d{0,17})?)?$'
          maxItems: 200
          default: []
        head: &any_count {type: [integer, "null"], minimum: 0, default: null}
        tail: *any_count
    select:
      <<: *step
      shortFor: keep
      description: no column is named; give a list, or keep or drop
      not: {properties: {keep: {maxItems: 0}, drop: {maxItems: 0}}}
      properties: {keep: *any_columns, drop: *any_columns}
    rename:
      <<: *step
      mappingFor: columns
      properties:
        columns: {type: object, additionalProperties: {type: string}, minProperties: 1}
    group_by: {<<: *step, shortFor: columns, required: [columns], properties: {columns: *some_texts}}
    ungroup: {<<: *step, properties: {}}
    regroup: {<<: *step, properties: {}}
    inner_join: &join
      <<: *step
      shortFor: table
      required: [table]
      properties:
        table: {type: string, format: file}
        by:
          type: [array, object, string, "null"]
          items: {type: string}
          additionalProperties: {type: string}
          minItems: 1
          minProperties: 1
          default: null
        suffix: {type: array, items: {type: string}, minItems: 2, maxItems: 2, uniqueItems: true, default: [.x, .y]}
        sheet: *table_sheet
        separator: *table_separator
        decimal: *table_decimal
        header: *table_header
        dates: *table_dates
        totals: *table_totals
        text_columns: *table_text_columns
    left_join: *join
    right_join: *join
    full_join: *join
    semi_join: *join
    anti_join: *join
    covariance: &moments
      <<: *step
      shortFor: columns
      properties:
        columns: *any_columns
        missing: {enum: [pairwise, complete], default: pairwise}
    correlation: *moments
    pca:
      <<: *step
      shortFor: columns
      properties:
        columns: *any_columns
        scale: {type: boolean, default: false}
        components: &any_size {type: [integer, "null"], minimum: 1, default: null}
        scores: {type: boolean, default: false}
    sample:
      <<: *step
      description: give either fraction or n
      not:
        not:
          oneOf:
            - properties: {fraction: {type: number}}
            - properties: {n: {type: integer}}
      properties:
        fraction: {type: [number, "null"], exclusiveMinimum: 0, maximum: 1, default: null}
        n: *any_size
        seed: &table_seed {type: integer, minimum: 0, maximum: 4294967295, default: 1}
    lm: {<<: *step, shortFor: formula, required: [formula], properties: {formula: {type: string}}}
    within_group:
      <<: *step
      shortFor: function
      required: [function]
      properties: {function: {type: string}, columns: *any_columns}
    map_reduce:
      <<: *step
      shortFor: map
      required: [map]
      properties:
        map: {type: string}
        reduce: {type: [string, "null"], default: null}
        columns: *any_columns
    learn:
      <<: *step
      required: [model]
      description: kmeans and nmf take k, and neural takes a target
      not:
        required: [model]
        not:
          if: {properties: {model: {const: neural}}}
          then: {properties: {target: {type: string}, k: {type: "null"}}}
          else: {properties: {target: {type: "null"}, k: {type: integer}}}
      properties:
        model: {enum: [kmeans, nmf, neural]}
        columns: *any_columns
        k: {type: [integer, "null"], minimum: 1, maximum: 1000, default: null}
        target: {type: [string, "null"], default: null}
        hidden: {type: array, items: {type: integer, minimum: 1, maximum: 1000}, maxItems: 10, default: [100]}
        passes: {type: integer, minimum: 1, default: 500}
        seed: *table_seed
    complete:
      <<: *step
      shortFor: rank
      required: [rank]
      properties:
        rank: {type: integer, minimum: 1, maximum: 100}
        columns: *any_columns
        passes: {type: integer, minimum: 1, default: 100}

"""The plan of the record that every job gets, whatever its section."""

import json
from dataclasses import dataclass
from pathlib import Path

from tilewise.runtime import fingerprint
from tilewise.workflow.freshness import found_state
from tilewise.workflow.internals import Inputs, Wildcards
from tilewise.workflow.recipes import Recipe, of_files, of_settings, of_steps
from tilewise.workflow.section import Section, as_arguments


@dataclass(frozen=True)
class ProvenancePlan:
    sections: dict[str, Section]

    def files(self, wildcards: Wildcards) -> list[str]:
        section = self.sections[wildcards.section]
        section.job(wildcards)
        return [*dict.fromkeys(str(Path(file)) for file in section.files(wildcards.name) if file)]

    def file_arguments(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        return as_arguments(input.files)

    def stamps(self, wildcards: Wildcards, input: Inputs) -> str:
        return " ".join(found_state(path).stamp for path in self.files(wildcards))

    def watch(self, wildcards: Wildcards, input: Inputs) -> str:
        return self.sections[wildcards.section].watch(wildcards, input)

    def results(self, wildcards: Wildcards) -> list[str]:
        section = self.sections[wildcards.section]
        return section.results(wildcards.name) + section.awaited(wildcards.name)

    def job(self, wildcards: Wildcards) -> str:
        return json.dumps(self.sections[wildcards.section].job(wildcards))

    def code(self, wildcards: Wildcards) -> str:
        """Return one hash of all the code that made the job's results."""
        recipe = self.sections[wildcards.section].record_recipe(wildcards)
        return fingerprint.of_text("".join(recipe[k] for k in sorted(recipe) if k[:5] == "code "))

    def checksum_priority(self, wildcards: Wildcards) -> int:
        """Only the record waits for the checksums, but a table's are its longest job."""
        return 1 if wildcards.section == "tables" else -1

    def checksums_recipe(self, wildcards: Wildcards) -> Recipe:
        return of_files(*self.files(wildcards)) | of_steps("provenance/checksum_inputs")

    def record_recipe(self, wildcards: Wildcards) -> Recipe:
        section = self.sections[wildcards.section]
        return (
            section.record_recipe(wildcards)
            | self.checksums_recipe(wildcards)
            | of_settings(section.job(wildcards))
            | of_steps("provenance/write_provenance")
        )

"""What a reader must be told, whatever the report hides."""

from collections import defaultdict
from collections.abc import Iterator

from pdx.analyses.base import EVERY_TASK, Analysis, Section, analysis
from pdx.errors import listing
from pdx.render.blocks import Block, Bullets, Heading
from pdx.store.results import Results

_MOST_NAMED = 12


@analysis
class Notices(Analysis):
    """What was left out or assumed about the data, and what went wrong in training."""

    name = "notices"
    can_be_hidden = False
    section = Section.NOTICES
    tasks = EVERY_TASK

    def blocks(self, results: Results) -> Iterator[Block]:
        sentences = notices(results)
        if sentences:
            yield Heading("Notices")
            yield Bullets(sentences)


def notices(results: Results) -> list[str]:
    """Models with the same notice share a sentence."""
    sentences = [note for data in results.manifest.data for note in data.notes]

    models_by_text = defaultdict(list)
    for notice in results.manifest.notices:
        share = f" ({notice.fits} of {notice.of} fits)" if notice.fits < notice.of else ""
        models_by_text[notice.text].append(notice.model + share)
    for text, models in models_by_text.items():
        who = listing(models) if len(models) <= _MOST_NAMED else f"{len(models)} models, such as {models[0]}"
        sentences.append(f"{who}: {text}.")
    return sentences

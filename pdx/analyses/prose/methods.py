"""The methods, written in prose from what was run."""

from collections import defaultdict
from collections.abc import Iterator

from pdx.analyses.base import Analysis, Section, analysis
from pdx.analyses.formatting import column
from pdx.analyses.prose.models import about_models
from pdx.core.extraction import Extraction
from pdx.errors import listing
from pdx.render.blocks import Block, Bullets, Heading, Text, counted, joined
from pdx.statistics.metrics import METRICS
from pdx.statistics.splits import DEFAULT_TEST_SHARE, Split
from pdx.store.manifest import Census, DataFacts
from pdx.store.results import Results

_MOST_NAMED = 30
"""run.json has the names of all columns."""
_IN_FULL = {"spearman": "Spearman's correlation"}


@analysis
class Methods(Analysis):
    """The methods in prose, and the config's assumptions."""

    name = "methods"
    section = Section.METHODS

    def blocks(self, results: Results) -> Iterator[Block]:
        yield Heading("Methods")
        has_files = bool(results.manifest.model_files)
        for data in results.manifest.data:
            yield Text(" ".join(_about_data(data, has_files)))
            if data.extraction:
                yield Text(" ".join(_about_recordings(data.extraction, data.unmeasured)))
        for paragraph in (_about_files if has_files else _about_training, about_models, _about_scoring):
            yield Text(" ".join(paragraph(results)))
        yield from assumptions(results)


def assumptions(results: Results) -> Iterator[Block]:
    if results.config.report.assumptions:
        yield Heading("Assumptions")
        yield Bullets(results.config.report.assumptions)


def _about_data(data: DataFacts, has_files: bool) -> Iterator[str]:
    text = f"The table {data.name} held {about_census(data, data.classes)}, with {counted(data.features, 'feature')}"
    yield f"{text}; class {data.classes[1]} was positive." if len(data.classes) == 2 else f"{text}."
    if data.label:
        kind = ", taken as a continuous value" if data.task == "regression" else ""
        yield f"The outcome was {data.label}{kind}."
    if data.feature_names:
        yield f"The predictors were {joined(data.feature_names, _MOST_NAMED)}."
        if len(data.feature_names) > _MOST_NAMED:
            yield "The file run.json names them all."
    covariates = data.covariates_of_people
    if len(covariates) == 1:
        yield f"The covariate {covariates[0]} was kept out of the predictors, and studied beside them."
    elif covariates:
        yield f"The covariates {joined(covariates)} were kept out of the predictors, and studied beside them."
    if data.conditions:
        yield f"The recording conditions ({joined(data.conditions)}) were no predictors, and were scored alone."

    names_by_reason = defaultdict(list)
    for name, reason in data.left_out.items():
        names_by_reason[reason].append(name)
    if names_by_reason:
        groups = [f"{joined(names, _MOST_NAMED)} ({reason})" for reason, names in names_by_reason.items()]
        yield f"We left out {'; '.join(groups)}."
    if data.hold_out:
        yield f"Each {data.hold_out} was tested once, on models trained only on people who were not in it."
        if data.classes:
            yield f"The AUC compared only people of one {data.hold_out}, with van Elteren's weights."
        else:
            yield f"R² and Spearman's correlation compared only people of one {data.hold_out}."
    if data.speech_tasks:
        yield (
            f"Each speech task ({joined(data.speech_tasks)}) had its own model. Its scores were centred, between the "
            "classes if there were any, and weighted by how well held-out training people were scored. A person's "
            "score was the weighted mean over the tasks that they had."
        )
    if data.cohort and not has_files:
        cohort = about_census(data.cohort, data.classes)
        yield f"Models were trained on the whole table, and scored on an outside cohort of {cohort}."


def _about_recordings(extraction: Extraction, unmeasured: int) -> Iterator[str]:
    yield (
        f"The recordings were measured by pdx (version {extraction.version} of its measures). "
        f"Silence was trimmed, and every recording was limited to the band below {extraction.band:,} Hz."
    )
    for task, names in extraction.speech_tasks.items():
        yield f"Those of the task {task} got the measures {joined(names)}."
    if "vowel" in extraction.measures:
        yield (
            "For sustained vowels, pitch, jitter, shimmer and the harmonics-to-noise ratio came from Praat, through "
            f"Parselmouth, with a pitch range of {extraction.pitch_floor} to {extraction.pitch_ceiling} Hz. RPDE, DFA, "
            "PPE, CPPS and the MFCC statistics were computed by pdx."
        )
    if extraction.measures.keys() & {"ddk", "speech"}:
        yield "Syllables were found as peaks of intensity, and pauses by a threshold that follows the noise floor."
    for name, fingerprint in extraction.fingerprints.items():
        source = (
            "our own function"
            if extraction.is_own(name)
            else f"the encoder of {extraction.encoder or 'a Whisper model'}"
        )
        yield f"The measures {name} came from {source} (hash {fingerprint})."
    if len(extraction.measures) > 1:
        yield "Each set of measures had its own model, and their scores were fused by their held-out performance."
    if unmeasured:
        yield f"We left out {counted(unmeasured, 'recording')} that could not be measured."


def about_census(census: Census, classes: list[str]) -> str:
    by_class = ""
    if classes:
        counts = zip(census.people or census.rows, classes, strict=True)
        by_class = f" ({listing(f'{count:,} of class {name}' for count, name in counts)})"
    if not census.people:
        return f"{sum(census.rows):,} independent rows{by_class}"
    return f"{sum(census.rows):,} recordings of {census.distinct_people or sum(census.people):,} people{by_class}"


def _has_people(results: Results) -> bool:
    return any(data.people for data in results.manifest.data)


def _is_resampled(results: Results) -> bool:
    return any(data.cohort is None and not data.hold_out for data in results.manifest.data)


def _about_files(results: Results) -> Iterator[str]:
    yield "Nothing was trained, tuned or calibrated on these data: each model was scored as it had been saved."
    for name, file in results.manifest.model_files.items():
        yield f"The file {name} (SHA-256 {file.sha256}) was written by pdx {file.written_by}."
        if file.trained_on:
            yield f"Its model had been trained on {about_census(file.trained_on, results.manifest.data[0].classes)}."
    yield "A model file names nobody, so pdx could not rule out that some of those tested had also trained it."


def _about_training(results: Results) -> Iterator[str]:
    config = results.config
    if _is_resampled(results):
        splits = "; and by ".join(_about_split(split, _has_people(results)) for split in config.split)
        repeats = counted(max(scenario.repeats for scenario in results.scenarios), "repeat")
        yield f"Models were scored by {splits}, with {repeats} (seed {config.seed})."
        yield "All models had the same splits, and identical rows always stayed on the same side."
    equalised = ("kfold", "leave_one_out") if results.manifest.format >= 3 else ("leave_one_out",)
    is_equalised = any(split.method in equalised and split.stratify for split in config.split)
    if is_equalised and _is_resampled(results) and results.estimates and results.task == "classification":
        yield "Up to one of each class was left out of a training set, so that all had the same number of each."

    on_features = [model for model in results.models if model.config.inputs in ("features", "both")]
    scalings = dict.fromkeys(model.facts.scaling for model in on_features)  # a baseline has none
    yield (
        "Missing numbers were given the mean of the middle few values, text was encoded as indicators, and "
        f"features were {' or '.join(filter(None, scalings)) or 'unused'}. These steps, and any selection or tuning, "
        "used only the training rows, with inner splits grouped like the outer one."
    )
    if results.is_optimistic:
        names = joined(dict.fromkeys(model.name for model in results.models if model.is_optimistic), 5)
        yield f"The exception is {names}: the test rows chose the iteration or settings, so the scores are optimistic."


def _about_scoring(results: Results) -> Iterator[str]:
    config = results.config
    is_regression = results.task == "regression"
    metrics = [_IN_FULL.get(name, column(name).in_sentence) for name in config.report.columns if name in METRICS]
    if metrics:
        yield f"We measured {joined(metrics)}."
    yield "Metrics were computed on each repeat's pooled test predictions, then averaged over the repeats."
    if any(len(scenario.levels) > 1 for scenario in results.scenarios):
        if is_regression:
            yield "A person's prediction and true value were the means over their recordings."
        else:
            yield "A person's score was the mean of their recordings' scores; one who had two labels was two cases."
    if not is_regression:
        yield from _about_decisions(results)
    yield from _about_covariates(results)
    if results.summary.filter(like="_low").notna().any(axis=None):
        yield from _about_intervals(results)
    if config.permutations:
        labels = "labels" if is_regression else "diagnoses"
        people = "people with like covariates" if results.has_covariates else "people"
        shuffles = counted(config.permutations, "shuffle")
        yield f"Significance was judged against {shuffles} of the {labels} between {people}."
    versions = results.manifest.versions
    yield f"We used pdx {versions['pdx']}, NumPy {versions['numpy']} and scikit-learn {versions['scikit-learn']}."


def _about_decisions(results: Results) -> Iterator[str]:
    for name, file in results.manifest.model_files.items():
        yield f"The rule of {name} was saved with it. {file.rule}"
    if not results.manifest.model_files:
        yield _about_rule(results)
    if results.has("calibration"):
        yield (
            "Held-out probabilities were judged by the Brier score, by the slope of a logistic regression of the "
            "outcome on their log-odds, and by its intercept with the slope fixed at 1."
        )
    if results.has("decision_curve"):
        yield "A decision curve gave the net benefit at each threshold probability."
    prevalence = results.config.report.prevalence
    if prevalence is not None:
        yield f"Predictive values at a prevalence of {100 * prevalence:g}% came from sensitivity and specificity."


def _about_rule(results: Results) -> str:
    has_threshold = any(model.threshold is not None for model in results.config.models)
    start = "Where no threshold was set, each" if has_threshold else "Each"
    rule = "the class with the highest score"
    if any(len(data.classes) == 2 for data in results.manifest.data):
        rule += ": of two classes, the positive one above a score of 0"
    return f"{start} case was given {rule}."


def _about_covariates(results: Results) -> Iterator[str]:
    if any(model.inputs == "both" for model in results.config.models):
        yield "The gain from the features was the paired difference between the covariates with and without them."
    if results.has("adjustment"):
        yield "A random forest of the covariates had to be at chance under the adjustment before we ruled them out."
    if "adjusted_auc" in results.summary and results.summary["adjusted_auc"].notna().any():
        yield (
            "For the adjusted AUC, the classes were given like covariates by overlap weights, and the covariates' "
            "part of the score was regressed out."
        )
    if results.has("subgroups"):
        yield "The same test predictions were also scored within subgroups of each covariate."


def _about_intervals(results: Results) -> Iterator[str]:
    units = "people" if _has_people(results) else "rows"
    if results.estimates is None:
        yield f"The 95% intervals come from bootstrap resamples of {units}, drawn within each class."
        return
    yield f"The 95% intervals count {units}."
    if results.task == "regression":
        yield (
            "They come from influence functions and Student's t, with a gamma distribution for errors and R², and on "
            "Fisher's scale for correlations."
        )
    else:
        proportions = "Wilson's" if _is_resampled(results) else "Clopper and Pearson's"
        yield f"That of the AUC is Newcombe's score interval, and those of proportions are {proportions}."
        if results.has("calibration"):
            yield "Those of calibration come from influence functions."
    if _is_resampled(results):
        yield (
            "As those tested also trained the models, each variance was multiplied by one plus the share of the "
            f"{units} that were tested."
        )
    if _is_resampled(results) and results.manifest.format >= 3 and results.task == "classification":
        yield "Those of sensitivity and specificity also allow for a threshold that drifts between training sets."


def _about_split(split: Split, has_people: bool) -> str:
    stratified = "stratified " if split.stratify else ""
    if split.method == "kfold":
        text = f"{stratified}{split.folds}-fold cross-validation"
    elif split.method == "holdout":
        text = f"a {stratified}random hold-out ({_about_holdout_size(split)})"
    else:
        text = split.method.replace("_", "-")
    if has_people:
        text += f", split by {split.by}"
    if split.shuffle_diagnoses:
        text += ", with diagnoses shuffled between people"
    return text


def _about_holdout_size(split: Split) -> str:
    side = "train" if split.train else "test"
    size = split.train or split.test or DEFAULT_TEST_SHARE
    if isinstance(size, dict):
        counts = " and ".join(f"{count} of class {name}" for name, count in size.items())
        return f"{counts} to {side}"
    return f"{size:.0%} to {side}" if isinstance(size, float) else f"{size} to {side}"

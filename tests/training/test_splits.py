from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from spamodds.errors import DataError, InputError
from spamodds.model import VARIANTS
from spamodds_training import Options, Split, compare, evaluate, train
from spamodds_training.datasets import Example
from spamodds_training.evaluation import every_variant
from tests.samples import mail
from tests.training.examples import by_row, contents, examples

ROWS = examples(120)
LABELS, PLACES = np.array([row.is_spam for row in ROWS]), np.arange(len(ROWS))
QUICK = Options(calibrated=False)


def folds_of(rows, split):
    evaluation = evaluate(rows, QUICK, split)
    return split.divide(evaluation.records)[0], evaluation


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        (Split("holdout", 0.3, seed=7), [train_test_split(PLACES, test_size=0.3, random_state=7)]),
        (
            Split("stratified", seed=7),
            [train_test_split(PLACES, test_size=0.2, random_state=7, stratify=LABELS)],
        ),
        (Split("kfold", folds=3, seed=7), list(KFold(3, shuffle=True, random_state=7).split(PLACES))),
        (Split(seed=7), list(StratifiedKFold(5, shuffle=True, random_state=7).split(PLACES, LABELS))),
        (Split("time", 0.25), [(PLACES[:90], PLACES[90:])]),
    ],
)
def test_each_fold_is_scored_by_what_train_makes_of_the_rest(split, expected):
    evaluation = evaluate(ROWS, split=split)
    assert evaluation.tested.tolist() == [place for _, tested in expected for place in tested]
    learned, tested = expected[0]
    classifier = train([ROWS[place] for place in learned]).classifier()
    verdicts = classifier.predict_many([ROWS[place].content for place in tested])
    assert evaluation.probabilities[: len(tested)].tolist() == verdicts.probabilities.tolist()


@pytest.mark.parametrize("name", ["holdout", "kfold", "time", "leave-one-out", "group-kfold"])
def test_nothing_is_learned_from_a_test_row(name):
    before = by_row(evaluate(ROWS, split=Split(name)))
    place = min(before, key=lambda place: abs(before[place] - 0.5))
    flipped = [row._replace(is_spam=not row.is_spam) if row is ROWS[place] else row for row in ROWS]
    assert by_row(evaluate(flipped, split=Split(name)))[place] == pytest.approx(before[place], rel=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        *({"variant": variant} for variant in VARIANTS),
        {"recipe": "word-counts"},
        {"recipe": "word-presence"},
        {"m": 5, "prior": 0.2},
    ],
    ids=str,
)
def test_leave_one_out_equals_training_without_the_row(options):
    rows, options = ROWS[:40], Options(calibrated=False, **options)
    scored = by_row(evaluate(rows, options, Split("leave-one-out")))
    assert sorted(scored) == list(range(40))
    for place in range(0, 40, 7):
        verdict = train(rows[:place] + rows[place + 1 :], options).classifier().predict(rows[place].content)
        assert scored[place] == pytest.approx(verdict.spam_probability, rel=1e-4)


def test_time_follows_a_date_column_and_the_dates_of_mail():
    dates = [datetime(2020, 1, 1, tzinfo=UTC) - timedelta(days=day) for day in range(len(ROWS))]
    dated = [row._replace(date=date) for row, date in zip(ROWS, dates, strict=True)]
    forged = "Date: 1 Jan 1999 00:00 +0000\nReceived: by mx; {:%d %b %Y %H:%M} +0000\n"
    mails = [Example(forged.format(row.date).encode() + mail(row.content), row.is_spam, "") for row in dated]
    for rows in (dated, mails):
        assert evaluate(rows, Options(calibrated=False), Split("time", 0.1)).tested.tolist() == [
            *range(11, -1, -1)
        ]
    for learned, tested in folds_of(dated, Split("time", folds=3))[0]:
        assert learned.min() > tested.max()


def assert_kept_together(folds, groups):
    assert sorted(place for fold in folds for place in fold.tested) == list(range(len(groups)))
    for learned, tested in folds:
        assert not {groups[place] for place in learned} & {groups[place] for place in tested}


def test_groups_by_column_and_by_sender():
    groups = [f"person{place % 11}" for place in PLACES]
    rows = [row._replace(group=group) for row, group in zip(ROWS, groups, strict=True)]
    assert_kept_together(folds_of(rows, Split("group-kfold"))[0], groups)
    mails = [
        Example(mail(row.content, sender=f"{row.source} <{row.group}@x.org>"), row.is_spam, "")
        for row in rows
    ]
    assert_kept_together(folds_of(mails, Split("group-kfold", group_by="sender"))[0], groups)


def test_groups_of_near_duplicates():
    templates = [" ".join(contents(ROWS[start : start + 4])) for start in range(0, 80, 4)]
    rows = [
        Example(f"Dear {name}, {template} ref {len(name) * 111}", number % 2 == 0, "")
        for number, template in enumerate(templates)
        for name in ("Ana", "Bruno", "Chidera")
    ]
    folds, evaluation = folds_of(rows, Split("group-kfold"))
    assert "20 groups by near-duplicates" in evaluation.split
    assert_kept_together(folds, [place // 3 for place in range(len(rows))])


def test_a_bootstrap_is_scored_out_of_bag():
    folds, evaluation = folds_of(ROWS, Split("bootstrap", folds=3))
    assert len(folds) == 3
    for bag, tested in folds:
        assert len(bag) == len(ROWS) > len(set(bag))
        assert set(tested) == set(PLACES) - set(bag)
    options = Options(calibrated=False, keep_duplicates=True)
    classifier = train([ROWS[place] for place in folds[0].learned], options).classifier()
    expected = classifier.predict_many([ROWS[place].content for place in folds[0].tested]).probabilities
    assert evaluation.probabilities[: len(expected)] == pytest.approx(expected)


def test_variants_are_compared_on_the_same_folds():
    split = Split("holdout", seed=3)
    compared = compare(ROWS, split=split)
    assert [one.name for one in compared] == list(VARIANTS)
    assert by_row(compared[3]) == by_row(evaluate(ROWS, Options(variant="gaussian"), split))
    assert len({tuple(one.tested) for one in compared}) == 1


@pytest.mark.parametrize(
    "name",
    [
        "holdout",
        "stratified",
        "kfold",
        "stratified-kfold",
        "time",
        "leave-one-out",
        "group-kfold",
        "bootstrap",
    ],
)
def test_too_few_rows(name):
    with pytest.raises(DataError, match=r"too few for --split|folds need"):
        evaluate(ROWS[:2], split=Split(name))


def test_compared_variants_take_the_options_that_suit_them():
    methods = [options.method("text") for options in every_variant(Options(m=2, min_count=3))]
    assert [(method.m, method.min_count) for method in methods] == [(2, 3)] * 3 + [(None, 1), (2, 1)]


@pytest.mark.parametrize(("by", "cause"), [("column", "names a group"), ("sender", "From address")])
def test_nothing_to_group_by(by, cause):
    with pytest.raises(DataError, match=cause):
        evaluate(ROWS, split=Split("group-kfold", group_by=by))


def test_data_sorted_by_label_cannot_be_split_in_file_order():
    with pytest.raises(DataError, match=r"in file order.*one label"):
        evaluate(sorted(ROWS, key=lambda row: row.is_spam), split=Split("time", 0.4))


@pytest.mark.parametrize(
    ("choices", "named"),
    [
        ({"name": "kfold", "test_size": 0.2}, "--test-size"),
        ({"name": "holdout", "test_size": 20}, "--test-size"),
        ({"name": "holdout", "folds": 3}, "--folds"),
        ({"folds": 1}, "--folds"),
        ({"seed": -1}, "--seed"),
        ({"group_by": "sender"}, "--group-by"),
        ({"name": "random"}, "unknown"),
    ],
)
def test_choices_that_do_not_fit(choices, named):
    with pytest.raises(InputError, match=named):
        Split(**choices)

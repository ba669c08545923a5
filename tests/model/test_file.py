import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds import Classifier, InputError, ModelFileError
from spamodds.model import load, save
from tests.samples import SPAM, run


def rewritten(source, target, change):
    """A sound archive with other content."""
    with np.load(source) as archive:
        arrays = dict(archive)
    metadata = json.loads(arrays.pop("metadata").tobytes())
    change(metadata, arrays)
    with target.open("wb") as file:
        np.savez(file, metadata=np.frombuffer(json.dumps(metadata).encode(), np.uint8), **arrays)
    return target


def test_saving_a_loaded_model_gives_the_same_bytes(text_model, tmp_path):
    save(load(text_model), tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == text_model.read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_saving_where_it_cannot_is_a_clear_error(text_model, tmp_path):
    with pytest.raises(InputError, match=r"cannot write .*No such file"):
        save(load(text_model), tmp_path / "missing" / "a.model")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda metadata, arrays: metadata.update(format=99), "format 99, newer .* upgrade"),
        (lambda metadata, arrays: metadata["card"].update(variant="later"), "variant 'later' is unknown"),
        (lambda metadata, arrays: metadata["card"]["features"].append("later"), "family 'later' is unknown"),
        (lambda metadata, arrays: metadata["card"].update(alpha=2), "was altered"),
        (lambda metadata, arrays: arrays.update(features=arrays["features"][:, ::-1]), "was altered"),
        (lambda metadata, arrays: arrays.update(features=arrays["features"][1:]), "damaged"),
        (lambda metadata, arrays: arrays.pop("seen"), "damaged"),
    ],
)
def test_other_content_is_refused(text_model, tmp_path, change, cause):
    with pytest.raises(ModelFileError, match=cause):
        Classifier.load(rewritten(text_model, tmp_path / "a.model", change))


@given(st.data())
def test_a_flipped_bit_or_a_cut_is_refused_or_changes_nothing(text_model, data):
    content = bytearray(text_model.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[place:]
    else:
        content[place] ^= 1 << data.draw(st.integers(0, 7))
    damaged = text_model.with_name("damaged.model")
    damaged.write_bytes(content)
    try:
        verdict = Classifier.load(damaged).predict(SPAM)
    except ModelFileError as error:
        assert str(damaged) in str(error)
    else:
        assert verdict == Classifier.load(text_model).predict(SPAM)


def test_loading_runs_no_code(text_model, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    rewritten(text_model, tmp_path / "inside", lambda _, arrays: arrays.update(seen=np.array([Trap()])))
    for name in ("pickle", "inside"):
        with pytest.raises(ModelFileError):
            Classifier.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_file_stops_start_up_with_one_line(tmp_path, workers):
    done = run("serve", "--port", 0, "--workers", workers, "--model", tmp_path / "gone.model")
    assert done.returncode == 1
    assert (
        done.stderr
        == f"spamodds: cannot read the model file {tmp_path}/gone.model: No such file or directory\n"
    )

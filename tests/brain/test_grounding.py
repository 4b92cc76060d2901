import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synapses.brain.grounding import Topic, clean_tags

TOPIC = Topic("def retryUpload(blob, max_attempts):\n    for attempt in range(max_attempts): send(blob)")


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("Retries an upload up to `max_attempts` times.", "Retries an upload up to `max_attempts` times."),
        ("Sends the blob,\n  again if need be", "Sends the blob, again if need be."),
        ("Uploads a blob, e.g. A file. It is long.", "Uploads a blob, e.g. A file."),
        ("", ""),
        (None, ""),
        ("retryUpload", ""),
        ("This function returns a summary of the code.", ""),
        ("Calculates the area of a circle.", ""),
        ("Uploads the blob with send_async.", ""),
        ("upload blob upload blob upload blob", ""),
        ("def retryUpload(blob, max_attempts): pass", ""),
        ("Uploads the blob, see https://example.invalid/upload", ""),
        ("Sorry, I cannot upload the blob.", ""),
    ],
)
def test_what_is_kept(reply, kept):
    assert TOPIC.sentences(reply) == kept


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text())
def test_what_is_kept_is_one_printable_line(noise):
    assert TOPIC.sentences(f"Retries the blob upload {noise}").isprintable()


def test_tags():
    assert clean_tags(["Network IO", "network-io", "", "<img>", 3, "function", "retry"]) == ["network-io", "retry"]
    assert clean_tags("retry") == []

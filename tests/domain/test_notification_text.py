from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.notifications import MOST_PARTS, split, utf8_size, utf16_size, without_mentions


@given(st.text("ab \n中😀", max_size=400), st.integers(16, 80), st.sampled_from([utf8_size, utf16_size]))
def test_parts_fit_and_lose_nothing_unless_cut(text, limit, size):
    parts = split(text, limit, size)
    assert all(size(part) <= limit for part in parts)
    if (whole := "".join(parts)) != text:
        assert len(parts) == MOST_PARTS
        assert whole.endswith("…")
        assert text.startswith(whole[:-1])


def test_mentions_read_the_same_and_ping_nobody():
    mentions = ["@everyone", "@HERE", "<@123>", "<@&4>", "<!channel>", '<at user_id="all">', "@all"]
    safe = without_mentions(" ".join(mentions))
    assert safe.replace("\u200b", "") == " ".join(mentions)
    assert not any(mention in safe for mention in mentions)
    assert without_mentions("npm i @scope/tool, a@b.example") == "npm i @scope/tool, a@b.example"

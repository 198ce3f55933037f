import pytest

from roughbayes.errors import SpecError
from roughbayes.spec import ColumnSpec, Settings, load_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alhpa = 1\nbayes = 'niave'", r"'naive'\? There is no key alhpa. Did you mean 'alpha'"),
        ("alpha = 2", "alpha must be less than or equal to 1, not 2"),
        ("alpha = nan", "alpha must"),
        ("alpha = true", "alpha must"),
        ("proximity = 'rnage'", "Did you mean 'range'"),
        ("prior = {a = -1}", "prior must be greater than 0"),
        ("cuts = [1]", r"cuts belongs in a \[columns.NAME\] section"),
        ("[columns.x]\nlables = []", "no key columns.x.lables. Did you mean 'labels'"),
        ("[columns.x]\ndecision = 'y'", "belongs at the top"),
        ("[columns.x]\nkind = 'asdie'", "Did you mean 'aside'"),
        ("[columns.x]\nlabels = 'low'", "must be a list"),
        ("[columns.x]\nlabels = ['a', 'a']", "'a' comes twice in labels"),
        ("[columns.x]\ncuts = [1, 2]\nlabels = ['a', 'b']", "3 classes, but labels has 2"),
        ("[columns.x]\ncuts = [2, 2]", "above the one before"),
        ("[columns.x]\ncuts = [1, 2024-01-31]", "all numbers or all dates"),
        ("[columns.x]\ncuts = ['low']", "columns.x.cuts must be a valid number"),
        ("[columns.x]\ncuts = [1]\nkind = 'nominal'", "not for levels"),
        ("[columns.x]\norder = ['a']\nkind = 'numeric'", "for levels"),
        ("alpha = ", r"not valid TOML.*"),
        (b"decision = '\xe9'", "not UTF-8"),
    ],
)
def test_a_bad_spec_gets_one_line(saved, text, message):
    with pytest.raises(SpecError, match=message) as raised:
        load_settings(saved(text, "spec.toml"))
    assert "spec.toml" in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_missing_spec(tmp_path):
    with pytest.raises(SpecError, match="Cannot read the spec"):
        load_settings(tmp_path / "none.toml")


def test_a_keyword_overrides_the_top_of_the_spec(saved):
    spec = saved("grouping = 'mdl'\nbayes = 'naive'\n[columns.x]\ngrouping = 'width'", "s.toml")
    settings = load_settings(spec, alpha=0.9, bayes=None, columns={"x": {"classes": 3}})
    assert (settings.column("z").grouping, settings.bayes) == ("alpha", "naive")
    assert (settings.column("x").grouping, settings.column("x").classes) == ("width", 3)
    assert load_settings(settings, grouping="mdl").column("z").grouping == "mdl"
    linked = load_settings(load_settings(grouping="complete"), alpha=0.9)
    assert linked.grouping == "complete"


def test_levels_may_be_written_in_their_own_type(saved):
    spec = saved("\ufeff[columns.x]\norder = [false, true, 3]", "s.toml")
    assert load_settings(spec).column("x").order == ("False", "True", "3")


def test_every_key_is_documented(root):
    page = (root / "docs" / "spec.md").read_text("utf-8")
    keys = Settings.model_fields | ColumnSpec.model_fields
    assert [key for key in keys if f"`{key}`" not in page] == []

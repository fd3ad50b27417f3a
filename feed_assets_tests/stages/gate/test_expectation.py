import pytest

from feed_assets.stages.gate.expectation import describes_a_person, is_only_the_name
from feed_assets_tests.samples import BREAD_TITLES


@pytest.mark.parametrize(
    "expect",
    ["Crumb & Crust", "crumb and crust", "@crumbcrust", "The official Crumb & Crust channel", "Crumb's videos"],
)
def test_a_name_however_it_is_written(expect):
    assert is_only_the_name(expect, "Crumb & Crust", "@crumbcrust")


@pytest.mark.parametrize(
    "expect", ["Maria O'Neill", "a retired engineer from Ohio", "hosted by Dr. Lee", "an Australian physicist"]
)
def test_a_presenter(expect):
    assert describes_a_person(expect)


@pytest.mark.parametrize(
    "expect",
    ["Crumb's baking lessons", "physics lectures by a retired professor", "interviews with founders", "cell biology"],
)
def test_a_subject(expect):
    assert not is_only_the_name(expect, "Crumb & Crust", "@crumbcrust")
    assert not describes_a_person(expect)


@pytest.mark.parametrize(
    ("expect", "verdict"),
    [("Crumb", "REVIEW"), ("a retired engineer from Ohio", "REVIEW"), ("an engineer explains bridges", "NO_GO")],
)
def test_too_little_to_judge_by_is_no_refusal(feed, youtube, without_dagster, expect, verdict):
    youtube.add("Crumb", BREAD_TITLES)
    (found,) = feed("preflight", "@crumb", "--expect", expect, "--json").json
    assert found["verdict"] == verdict
    assert ("too little to judge by" in found["reasons"][0]) == (verdict == "REVIEW")

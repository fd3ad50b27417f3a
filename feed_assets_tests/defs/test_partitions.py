import dagster as dg
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.defs.partitions import channel_id_of, new_key
from feed_assets_tests.samples import BAKING, BREAD_TITLES, CYCLING, vtt, write_video


@given(st.text() | st.text("a (),.|[]\n"), st.from_regex(r"[\w-]{1,24}", fullmatch=True))
def test_any_name_gives_a_key_that_dagster_takes_and_that_holds_the_id(name, channel_id):
    key = new_key(name, channel_id)
    dg.StaticPartitionsDefinition([key])
    assert channel_id_of(key) == channel_id and not set(key) & set(",|[]")


def test_a_key_outlasts_a_new_name_and_goes_with_its_channel(feed, youtube, embeddings, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:1])
    feed("run", "@crumb")
    channel.name = "Crust"
    feed("run", "--full")
    assert feed.value("select name from channels") == "Crust"
    assert history.keys == {channel.id: f"Crumb ({channel.id})"}

    feed("forget", channel.id, "--yes")
    assert history.instance.get_dynamic_partitions("channels") == []


def test_keys_that_were_bare_ids_keep_their_colours(feed, archive, embeddings, without_dagster, history):
    feed("run", archive)
    history.instance.add_dynamic_partitions("channels", [CYCLING, BAKING])

    @dg.asset(partitions_def=dg.DynamicPartitionsDefinition(name="channels"))
    def transcripts(context: dg.AssetExecutionContext):
        assert context.partition_key == BAKING

    for key in (BAKING, CYCLING):
        dg.materialize([transcripts], instance=history.instance, partition_key=key, raise_on_error=False)
    history.instance.get_status_by_partition(transcripts.key, [BAKING], transcripts.partitions_def)

    assert list(history.keys) == [CYCLING, BAKING] and all(key.endswith(")") for key in history.keys.values())
    assert [history.colour("transcripts", channel_id) for channel_id in (BAKING, CYCLING)] == ["green", "red"]
    assert history.instance.fetch_materializations(transcripts.key, 1).records[0].partition_key == history.keys[BAKING]
    assert {run.tags["dagster/partition"] for run in history.instance.get_runs()} == set(history.keys.values())


def test_channels_that_are_not_neighbours_share_one_run_from_the_cli(feed, embeddings, history, tmp_path):
    channel_ids = [f"UC{letter * 22}" for letter in "abc"]
    for channel_id in channel_ids:
        write_video(tmp_path / "in" / channel_id, channel_id[-11:], "Bread", ["Knead the dough."], channel_id)
    feed("run", tmp_path / "in")
    for channel_id in channel_ids[::2]:
        write_video(tmp_path / "in" / channel_id, channel_id[-10:] + "2", "More", ["Bake it."], channel_id)
    before = history.instance.get_runs_count()

    feed("run")

    # One for the channels, and one for the assets across channels.
    assert history.instance.get_runs_count() == before + 2
    shown = [history.shown("transcripts", channel_id) for channel_id in channel_ids]
    assert [(row["new"], row["unchanged"], row["dagster/partition_row_count"]) for row in shown] == [
        (1, 1, 2),
        (1, 0, 1),
        (1, 1, 2),
    ]
    assert shown[0]["dagster/row_count"] == 5 and shown[0]["seconds"] > 0
    assert shown[0]["all channels"] == "5 of 5 videos in 3 channels"


def test_a_job_cleans_up_after_a_video_that_found_its_channel(feed, embeddings, history, tmp_path):
    (folder := tmp_path / "loose").mkdir()
    (folder / "chain000003.en.vtt").write_text(vtt(["Oil the chain."]))
    feed("run", folder)
    write_video(folder, "chain000003", "Fixing a chain", ["Oil the chain."], CYCLING)

    assert history.update().success

    assert feed.column("select channel_id from channels") == [CYCLING] == list(history.keys)
    assert len(history.instance.get_dynamic_partitions("channels")) == 1

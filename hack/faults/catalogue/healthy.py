"""Nothing is wrong, though some of these look it."""
import shop
from fault import fault
from lane import Lane
from signs import Sign, all_ready, some_pod, statuses


@fault("")
def healthy(_: Lane) -> Sign:
    """Nothing is broken."""
    return all_ready()


@fault("")
def healthy_rollout(lane: Lane) -> Sign:
    """A new revision of shipping failed its startup probe while it started, and now serves."""
    with lane.revise_app("shipping") as app:
        shop.set_env(app, INDEX_SHARDS="3")
    return Sign(lambda *_: lane.well("shipping"))


@fault("")
def healthy_finished_job(lane: Lane) -> Sign:
    """The report ran and finished, and reviews is scaled to zero."""
    lane.scale("reviews", 0)
    lane.run_report(lambda _: None)
    return some_pod("report", lambda pod: bool(pod["status"]["phase"] == "Succeeded")) & all_ready()


@fault("")
def healthy_after_one_restart(lane: Lane) -> Sign:
    """The mailer failed once as it started, and has run since."""
    with lane.revise("mailer") as pod:
        shop.mount(pod, "state", "/state", emptyDir={})
        pod["containers"][0]["command"] = ["sh", "-c", "[ -e /state/ran ] && exec /app/server; touch /state/ran; exit 1"]
    return some_pod("mailer", lambda pod: any(each["restartCount"] for each in statuses(pod))) & all_ready()

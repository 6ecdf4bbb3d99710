"""Background jobs on a page: their progress, how the last one ended, and the button that updates what is stale."""

import time

import streamlit as st

import lexigraph
from lexigraph.ui import charts, text
from lexigraph.ui.shared import explaining, names_of, warn, workspace, writable

Line = lexigraph.Training | lexigraph.Ingesting | lexigraph.LookingUp


def is_running(job: lexigraph.Job | None) -> bool:
    return job is not None and job.state == "running"


@st.fragment(run_every=1)
def watch(line: Line, sentence: str, can_cancel: bool = True) -> None:
    """The running job, until it ends. Then the whole page is drawn again."""
    job = line.job()
    if job is None or job.state != "running":
        st.rerun()
    with st.container(border=True):
        st.markdown(text.message(sentence))
        stage = text.literal(f"{job.stage} · {max(time.time() - job.started, 0):.0f} s")
        if job.progress is None:
            st.caption(stage)
        else:
            st.progress(job.progress, stage)
        for warning in job.warnings[-1:]:
            warn(warning)
        if writable() and can_cancel:
            st.button("Cancel", key=f"cancel {line.record}", on_click=line.cancel)
        if len(job.losses) > 1:
            charts.loss_curve(job.losses)


def show_ending(line: Line, job: lexigraph.Job, what: str) -> None:
    """A job's failure or cancellation, or else its warnings. `what` is a noun, such as "training"."""
    if job.state == "failed":
        warn(job.failure, before=f"The last {what} failed. ")
    elif job.state == "cancelled":
        st.caption(f"The last {what} was cancelled.")
    elif job.action != "train":  # A run's card has its own.
        for warning in job.warnings:
            warn(warning)
    if writable():
        st.button(
            "Dismiss", key=f"dismiss {line.record}", type="tertiary", icon=":material/close:", on_click=line.dismiss
        )


def updating(status: lexigraph.Status) -> None:
    """What is out of date, and one button for all of it."""
    training = lexigraph.Training(workspace())
    job = training.job()
    if job and job.action == "update":
        if job.state == "running":
            watch(training, "Updating. It goes on if you close this page.")
            return
        _last_update(job)
        show_ending(training, job, "update")
    never_linked = bool(status.edges.get("DEFINED_AS")) and not names_of(status, "link")
    steps = [step for step in workspace().update(dry_run=True) if step.action != "skip"] if status.stale else []
    plan = ["Join the words that have similar definitions."] if never_linked else []
    plan += [_planned(step) for step in steps]
    if not plan or not writable():
        return
    with st.container(border=True), explaining():
        st.markdown("\n".join(f"- {text.message(line)}" for line in plan))
        hint = "A model is training. Update when it is done." if is_running(job) else None
        if st.button("Update", type="primary", icon=":material/refresh:", disabled=is_running(job), help=hint):
            training.update(link=never_linked)
            st.rerun()


def _planned(step: lexigraph.Step) -> str:
    return f"{step.action.capitalize()} `{step.name}` again: {step.reason}."


def _last_update(job: lexigraph.Job) -> None:
    if job.state != "done":
        return
    done = ["linked the sources"] if job.settings["link"] else []
    for step in job.result:
        if step["failure"]:
            warn(lexigraph.Message.from_json(step["failure"]), before=f"`{step['name']}` was not trained again. ")
        elif step["action"] == "link":
            done.append(f"linked `{step['name']}`")
        elif step["action"] == "train":
            done.append(f"trained `{step['name']}` again as `{step['result']}`")
    if done:
        st.caption(text.message(f"The last update {', '.join(done)}."))


def offer_removal(kind: str, name: str, consequence: str) -> None:
    """`kind` is `source` or `run`."""
    with st.popover("Remove", type="tertiary", key=f"removal of {name}"), explaining():
        st.caption(consequence)
        if st.button(f"Remove {text.literal(name)}", key=f"remove {name}", type="primary"):
            with st.spinner("Removing"):
                workspace().remove(name, kind=kind)
            st.session_state.removed = name
            st.rerun()


def announce_removal() -> None:
    with st.container():  # It holds its place, so that the elements after it keep theirs.
        if name := st.session_state.pop("removed", None):
            st.success(text.literal(f"Removed {name}."))

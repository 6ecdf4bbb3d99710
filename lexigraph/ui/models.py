"""Models: training in the background, and each run beside its baselines."""

from pathlib import Path
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import background, runs, text
from lexigraph.ui.shared import (
    READ_ONLY,
    NextStep,
    explaining,
    filled_status,
    kept,
    names_of,
    next_steps,
    superseded,
    workspace,
    writable,
)
from lexigraph.ui.wording import LABELS, SOURCE_KINDS

_USES = {
    "mgbert": {"fill": "Fill a gap"},
    "kg2vec": {"impute": "Impute a vector"},
    "encoder": {"terms": "Review terms"},
}


def show() -> None:
    text.title("Models")
    training = lexigraph.Training(workspace())
    job = training.job()  # Before the status, which then has any run that the job has made.
    status = filled_status()
    background.announce_removal()
    left, right = st.columns([1, 2], gap="large")
    with left, explaining():
        st.subheader("Train")
        with st.container():
            if job and job.action in ("train", "demo"):
                _last_training(training, job, status)
        if not writable():
            st.info(READ_ONLY)
        elif background.is_running(job):
            st.caption("One model trains at a time.")
        else:
            _start(status, training)
    with right, explaining():
        st.subheader("Runs")
        with st.container():
            background.updating(status)
        if not status.runs:
            st.caption("There are none yet.")
        replaced = superseded(status)
        for run in reversed(status.runs):
            runs.show(run, status.stale.get(run.name), run.name in replaced)


def _last_training(training: lexigraph.Training, job: lexigraph.Job, status: lexigraph.Status) -> None:
    if job.state == "running":
        title = lexigraph.MODEL_KINDS[job.kind].title if job.kind else "demo's models"
        background.watch(training, f"Training the {title}. It goes on if you close this page.")
        return
    if any(run.name == job.run for run in status.runs):
        st.caption(f"The last training made {job.run}.")
        next_steps(**_USES.get(job.kind, {}))
    background.show_ending(training, job, "training")


def _start(status: lexigraph.Status, training: lexigraph.Training) -> None:
    kinds = {kind.task: kind for kind in lexigraph.MODEL_KINDS.values()}
    tasks = list(kinds)
    task = st.segmented_control(
        "Task", tasks, default=tasks[0], required=True, label_visibility="collapsed", **kept("task")
    )
    kind = kinds[task]
    st.caption(kind.purpose or kind.help)
    settings = {}
    if kind.trains_on:
        names = names_of(status, kind.trains_on)
        if not names:
            needed = SOURCE_KINDS[kind.trains_on]
            raise NextStep(f"This model needs a source of the kind “{needed}”. Upload one on the Data page.", "data")
        settings[kind.trains_on] = st.selectbox(LABELS[kind.trains_on], names, **kept(f"{kind.name} source"))
    settings |= _fields(kind, [option for option in kind.options if option.label])
    if others := [option for option in kind.options if not option.label and option.type is not Path]:
        with st.expander("Options"):
            settings |= _fields(kind, others)
    if st.button("Start training", type="primary"):
        training.start(kind.name, **settings)
        st.rerun()


def _fields(kind: lexigraph.ModelKind, options: list[lexigraph.ModelOption]) -> dict[str, Any]:
    """Show a field for each option, and return the values that are not the default."""
    settings = {}
    for option in options:
        value = _field(option, f"{kind.name} {option.name}")
        if value not in (None, option.default):
            settings[option.name] = value
    return settings


def _field(option: lexigraph.ModelOption, key: str) -> Any:
    """An empty field gives None."""
    label = option.label or LABELS.get(option.name, option.name)
    if option.choices:
        return st.radio(
            label, list(option.choices), format_func=option.choices.__getitem__, horizontal=True, **kept(key)
        )
    shared: dict[str, Any] = kept(key) | {"help": option.help}
    if option.type is bool:
        return st.checkbox(label, bool(option.default), **shared)
    if option.type is int:
        return st.number_input(label, value=option.default, step=1, placeholder="Default", **shared)
    if option.type is float:
        return st.number_input(label, value=option.default, format="%g", placeholder="Default", **shared)
    return st.text_input(label, option.default or "", placeholder="Default", **shared).strip() or None

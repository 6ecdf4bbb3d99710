"""Models: training in the background, and each run beside its baselines."""

from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import charts, text
from lexigraph.ui.shared import (
    MODEL_NAMES,
    READ_ONLY,
    NextStep,
    explaining,
    filled_status,
    trained_on,
    workspace,
    writable,
)

_TASKS = {"Masked words": ("mgbert", "corpus", "Corpus"), "Imputation": ("kg2vec", "vectors", "Vectors")}
_PRESETS = {"default": "Default", "paper": "As published"}


def show() -> None:
    text.title("Models")
    status, training = filled_status(), lexigraph.Training(workspace())
    left, right = st.columns([1, 2], gap="large")
    with left, explaining():
        st.subheader("Train")
        job = training.job()
        if job and job.state == "running":
            _progress(training)
        else:
            _outcome(job)
            _start(status, training)
    with right:
        st.subheader("Runs")
        if not status.runs:
            st.caption("There are none yet.")
        for run in reversed(status.runs):
            _run(run, status.stale.get(run.name))


def _start(status: lexigraph.Status, training: lexigraph.Training) -> None:
    if not writable():
        st.info(READ_ONLY)
        return
    task = st.segmented_control(
        "Task", list(_TASKS), default="Masked words", required=True, label_visibility="collapsed"
    )
    kind, needs, label = _TASKS[task]
    names = [source.name for source in status.sources if source.kind == needs]
    if not names:
        raise NextStep(
            f"This model needs {'a corpus' if needs == 'corpus' else 'vectors'}. Upload a file on the Data page.",
            "data",
        )
    settings: dict[str, Any] = {needs: st.selectbox(label, names)}
    settings["preset"] = st.radio("Preset", list(_PRESETS), format_func=_PRESETS.__getitem__, horizontal=True)
    hint = "For masked words, epochs also fine-tune the base model, which is slow without a GPU."
    settings["epochs"] = st.number_input("Epochs", 1, 1_000, None, placeholder="Default", help=hint)
    if st.button("Start training", type="primary"):
        training.start(kind, **settings)
        st.rerun()


@st.fragment(run_every=1)
def _progress(training: lexigraph.Training) -> None:
    job = training.job()
    if job is None or job.state != "running":
        st.rerun()
    st.markdown(
        f"Training {'a' if job.kind == 'mgbert' else 'an'} {MODEL_NAMES[job.kind]}. It goes on if you close this page."
    )
    st.progress(job.progress or 0.0, text.literal(job.stage))
    if writable():
        st.button("Cancel", on_click=training.cancel)
    if len(job.losses) > 1:
        charts.loss_curve(job.losses)


def _outcome(job: lexigraph.Job | None) -> None:
    if job and job.state == "failed":
        st.warning(text.message(f"The last training failed. {job.message}"))
    elif job:
        st.caption(f"The last training made {job.run}." if job.state == "done" else "The last training was cancelled.")


def _run(run: lexigraph.Run, stale: str | None) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{run.name}**", width="content")
            st.badge(MODEL_NAMES[run.kind].capitalize(), color="blue")
            if stale:
                st.badge("Stale", color="orange")
            about = (
                trained_on(run),
                f"{run.settings['preset']} preset",
                run.created[:10],
                f"{run.details['seconds']:.0f} s",
            )
            st.caption(text.literal(" · ".join(about)))
        if stale:
            st.caption(text.message(f"Since it was trained, {stale}."))
        if run.metrics:
            text.table([{"model": model} | _scores(metrics) for model, metrics in run.metrics.items()])
            st.caption("Gain is what this run adds to that row, on the same held-out data. Brackets are 95% intervals.")
        for note in run.details["notes"]:
            st.markdown(text.message(note))
        if len(run.losses) > 1:
            with st.expander("Loss curve"):
                charts.loss_curve(run.losses)


def _scores(metrics: dict[str, Any]) -> dict[str, Any]:
    cells = {name: float(value) for name, value in metrics.items() if not name.endswith("_interval")}
    return {
        name.replace("_", " "): text.Figure(f"{value:+.1f} [{low_high[0]:.1f}, {low_high[1]:.1f}]")
        if "gain" in name and (low_high := metrics.get(f"{name}_interval"))
        else value
        for name, value in cells.items()
    }

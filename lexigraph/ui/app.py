"""The app's entry script."""

import streamlit as st

import lexigraph
from lexigraph.ui import explore, fill, impute
from lexigraph.ui.shared import literal

st.set_page_config("Lexigraph", layout="wide")
page = st.navigation(
    [
        st.Page(explore.show, title="Explore", url_path="explore", default=True),
        st.Page(fill.show, title="Fill the mask", url_path="fill"),
        st.Page(impute.show, title="Impute", url_path="impute"),
    ],
    position="top",
)
try:
    page.run()
except lexigraph.LexigraphError as error:
    st.warning(literal(str(error)))

FROM python:3.11-slim

# The CPU build of torch is several gigabytes smaller than the default one.
RUN pip install --no-cache-dir 'torch<2.14' --index-url https://download.pytorch.org/whl/cpu
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY lexigraph lexigraph
RUN pip install --no-cache-dir '.[demo,serve]' && useradd --home-dir /data --create-home lexigraph

USER lexigraph
WORKDIR /data
ENV LEXIGRAPH_WORKSPACE=/data/workspace
VOLUME /data
EXPOSE 8000 8501
CMD ["lexigraph", "ui", "--address", "0.0.0.0", "--no-browser"]

# Publishes the lineage to GitHub Pages. docs/publish/nightly.md says how to set it up.
name: Nightly lineage

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

concurrency:
  group: nightly-lineage

env:
  # The folder with lineage.toml, and what pip installs.
  FOLDER: examples
  PACKAGE: .
  # Holds the store, and so the history. A cache would be dropped after a week without use.
  STORE_BRANCH: lineage-store

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$PACKAGE"

      - name: Reuse R and last night's pictures
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/mssql-lineage
            ${{ env.FOLDER }}/output
          key: lineage-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: lineage-

      - name: Fetch the store
        run: |
          found=$(git ls-remote --heads origin "refs/heads/$STORE_BRANCH")
          if [ -n "$found" ]; then
            git fetch --depth 1 origin "refs/heads/$STORE_BRANCH"
            git show FETCH_HEAD:lineage.db.gz | gunzip > "$FOLDER/lineage.db"
          fi
        shell: bash

      - name: Refresh, render and publish
        id: nightly
        # A failed feed is shown on the site, so the site is deployed before the job fails.
        continue-on-error: true
        working-directory: ${{ env.FOLDER }}
        run: mssql-lineage nightly --png levels --store lineage.db

      - name: Keep the store
        run: |
          blob=$(gzip --stdout --no-name "$FOLDER/lineage.db" | git hash-object -w --stdin)
          tree=$(printf '100644 blob %s\tlineage.db.gz\n' "$blob" | git mktree)
          commit=$(git -c user.name=nightly -c user.email=nightly@example.invalid commit-tree -m "Keep the store" "$tree")
          git push --force origin "$commit:refs/heads/$STORE_BRANCH"
        shell: bash

      - name: Check that there is a site
        run: test -f "$FOLDER/output/site/index.html"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: ${{ env.FOLDER }}/output/site
      - uses: actions/deploy-pages@v4
        id: deploy

      - name: Fail if the night did
        if: steps.nightly.outcome == 'failure'
        run: exit 1

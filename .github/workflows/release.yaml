# On a tag such as v1.2.3, publishes under the repository that holds this file:
#   the image     ghcr.io/OWNER/REPOSITORY:1.2.3, for amd64 and arm64
#   the chart     oci://ghcr.io/OWNER/REPOSITORY/charts/rollout-census
#   the package   on the GitHub release, with the program as one file and their checksums
# CI checks it with actionlint, and runs scripts/release-files.sh.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions: {}

jobs:
  # Apart, so that the libraries that build and test never run beside a token that can publish.
  build:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npm run typecheck
      - run: npm test
      - run: scripts/release-files.sh "$GITHUB_REF_NAME" "ghcr.io/${GITHUB_REPOSITORY,,}"
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release/

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release/
      - uses: docker/setup-buildx-action@v4
      # Helm reads Docker's login too.
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Push the image
        run: |
          docker buildx build --push --platform linux/amd64,linux/arm64 \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --tag "ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}" .
      - name: Push the chart
        run: helm push release/chart/*.tgz "oci://ghcr.io/${GITHUB_REPOSITORY,,}/charts"
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          gh release create "$GITHUB_REF_NAME" release/files/* --verify-tag --prerelease="$PRERELEASE" \
            --notes "What changed: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md"

# For a tag such as v0.1.0: programs, Debian packages and one image, for amd64 and arm64.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      ARCHITECTURE: ${{ matrix.architecture }}
    steps:
      - uses: actions/checkout@v4
      - name: Build the program and the package
        run: |
          docker build --file packaging/Containerfile --target program --output "$RUNNER_TEMP" .
          program=$RUNNER_TEMP/proofmark
          test "$("$program" --version)" = "proofmark ${GITHUB_REF_NAME#v}"
          packaging/build-deb "$program" "$RUNNER_TEMP/files"
          cp "$program" "$RUNNER_TEMP/files/proofmark-linux-$ARCHITECTURE"
      - name: Build and push the image
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME-$ARCHITECTURE
          docker build --file packaging/Containerfile --tag "$image" .
          docker run --rm "$image" rules
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$image"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.architecture }}
          path: ${{ runner.temp }}/files

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Join the images, and publish the files
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$image:$GITHUB_REF_NAME" --tag "$image:latest" \
            "$image:$GITHUB_REF_NAME-amd64" "$image:$GITHUB_REF_NAME-arm64"
          sha256sum proofmark* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes proofmark* SHA256SUMS

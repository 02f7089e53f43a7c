#!/bin/sh
# Empties the folder of exports before the nightly run.
set -e

EXPORT_DIR=$1
rm -rf $EXPORT_DIR/*

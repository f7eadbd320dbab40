"""Methods by resamplers, each judged on the same untouched rows."""

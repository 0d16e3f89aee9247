// The history module: hashes, diffs, rewinding, recordings and portable math. Link inlay::history.
#pragma once

#include <inlay/history/diff.hpp>
#include <inlay/history/hash.hpp>
#include <inlay/history/inputs.hpp>
#include <inlay/history/math.hpp>
#include <inlay/history/playback.hpp>
#include <inlay/history/recorder.hpp>
#include <inlay/history/recording.hpp>
#include <inlay/history/sync_test.hpp>
#include <inlay/history/timeline.hpp>
#include <inlay/io.hpp>

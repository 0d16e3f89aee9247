#pragma once

#include <string>

/// Runs the colony with a fault that failures.sh names, and returns the rank's status.
int run_with_fault(const std::string& fault);

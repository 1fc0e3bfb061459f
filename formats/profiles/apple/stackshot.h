#pragma once

#include "base/json/document.h"
#include "model/recording.h"

namespace symbolicate::apple {

/// Adds a sample for each thread of each process in `processByPid`, if `shot` has that: the form of
/// stackshots, and of the reports on panics and watchdogs.
void add_stackshot(const json::Value& shot, Recording& recording);

}  // namespace symbolicate::apple

#pragma once

#include <string_view>

#include "model/functions.h"
#include "model/stack_table.h"

namespace symbolicate {

/// The frame of code that a JIT compiler gave this name. "JS:*fib app.js:4:13" of V8, "Ion: fib
/// (app.js:4:13)" of SpiderMonkey and "py::fib:app.py" of Python are functions of a script, with a
/// tier and a position. Any other name is a native function as it stands.
[[nodiscard]] FrameRow jit_frame(std::string_view name, Address address, FunctionTable& functions);

}  // namespace symbolicate

#pragma once

#include "base/os/memory.h"

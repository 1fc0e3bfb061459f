#pragma once

#include "formats/profiles/gecko/payload_mover.h"

namespace symbolicate {
using gecko::window_of;
}

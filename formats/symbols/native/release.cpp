#include "formats/symbols/native/protocol.h"

namespace symbolicate::protocol {

constinit const std::string_view version_argument = "--release=" SYMBOLICATE_RELEASE;

}  // namespace symbolicate::protocol

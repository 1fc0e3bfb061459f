#pragma once

#include <memory>
#include <vector>

#include "formats/profiles/pprof/message.h"
#include "model/address.h"
#include "model/rewriter.h"

namespace symbolicate::pprof {

/// Writes `message` again, with lines for the locations that had none. `addresses` says where each
/// location lies in the profile that was made of it.
[[nodiscard]] std::shared_ptr<const Rewriter> make_rewriter(Message message,
                                                            std::vector<Address> addresses);

}  // namespace symbolicate::pprof

#pragma once

#include <memory>
#include <span>

#include "base/bytes/buffer.h"
#include "formats/profiles/apple/report_tree.h"
#include "model/rewriter.h"

namespace symbolicate::apple {

/// Writes `text` again with each frame that has a symbol as Apple's own tool would have printed it.
/// Addresses stay, so the result can be symbolicated again.
[[nodiscard]] std::shared_ptr<const Rewriter> make_rewriter(std::shared_ptr<const Buffer> text,
                                                            ReportKind kind,
                                                            std::span<const FrameUse> uses,
                                                            Frames& frames);

}  // namespace symbolicate::apple

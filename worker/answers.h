#pragma once

#include <functional>
#include <string_view>

#include "formats/symbols/native/protocol.h"
#include "worker/binary.h"

/// One overload for each `protocol::Question`. Those that take a Binary find it open.
namespace symbolicate::worker {

/// Takes the parts of an answer, encoded.
using Reply = std::function<void(std::string_view)>;

void answer(const protocol::Identify& question, const MappedFile& file, const Work& work,
            const Reply& reply);
void answer(const protocol::Extract& question, const MappedFile& file, const Work& work,
            const Reply& reply);
void answer(const protocol::Open& question, Binary& binary, const Work& work, const Reply& reply);
void answer(const protocol::IsCurrent& question, Binary& binary, const Work& work,
            const Reply& reply);
void answer(const protocol::Lookup& question, Binary& binary, const Work& work, const Reply& reply);
void answer(const protocol::RegionAround& question, Binary& binary, const Work& work,
            const Reply& reply);
void answer(const protocol::AddressOf& question, Binary& binary, const Work& work,
            const Reply& reply);
void answer(const protocol::Dump& question, Binary& binary, const Work& work, const Reply& reply);
void answer(const protocol::Unwind& question, Binary& binary, const Work& work, const Reply& reply);
void answer(const protocol::Disassemble& question, Binary& binary, const Work& work,
            const Reply& reply);

}  // namespace symbolicate::worker

#include "worker/answers.h"

#include "base/errors.h"
#include "formats/symbols/native/encoding.h"
#include "worker/code.h"
#include "worker/disassembly.h"
#include "worker/unwind/frame_tables.h"
#include "worker/windows/cabinet.h"

namespace symbolicate::worker {

void answer(const protocol::Identify& /*question*/, const MappedFile& file, const Work& /*work*/,
            const Reply& reply) {
  reply(protocol::encode(identify_file(file)));
}

void answer(const protocol::Extract& question, const MappedFile& file, const Work& work,
            const Reply& /*reply*/) {
  extract_cabinet(file.view(), question.to, work.max_unpacked_bytes);
}

void answer(const protocol::Open& /*question*/, Binary& binary, const Work& /*work*/,
            const Reply& reply) {
  reply(protocol::encode(binary.facts));
}

void answer(const protocol::IsCurrent& /*question*/, Binary& binary, const Work& /*work*/,
            const Reply& reply) {
  reply(protocol::encode(binary.places.are_unchanged()));
}

void answer(const protocol::Lookup& question, Binary& binary, const Work& work,
            const Reply& reply) {
  answer_lookup(binary, question.addresses, work, reply);
  binary.places.check_not_overwritten();
}

void answer(const protocol::AddressOf& question, Binary& binary, const Work& /*work*/,
            const Reply& reply) {
  if (const auto address = binary.symbols.address_of(question.name)) {
    reply(protocol::encode(*address));
  }
}

void answer(const protocol::Dump& /*question*/, Binary& binary, const Work& work,
            const Reply& reply) {
  answer_dump(binary, work, reply);
  binary.places.check_not_overwritten();
}

void answer(const protocol::Unwind& question, Binary& binary, const Work& work,
            const Reply& reply) {
  index_early(binary, work);  // Its frames will need names once the recording has been read.
  try {
    reply(protocol::encode(binary.frames ? binary.frames->rules(question.block, work)
                                         : UnwindRules{}));
  } catch (const Error& error) {
    rethrow_if_fatal();
    // Its names are still good.
    binary.warnings.add("damaged-unwind-tables",
                        std::string("its unwind tables cannot be read: ") + error.what());
  }
}

void answer(const protocol::Disassemble& question, Binary& binary, const Work& /*work*/,
            const Reply& reply) {
  reply(protocol::encode(disassemble(binary, question.start, question.size, question.syntax)));
}

}  // namespace symbolicate::worker

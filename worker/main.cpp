// The program that reads native files for the library. LLVM crashes or hangs on some damaged ones,
// and here that costs nothing but this process.

#include <llvm/Support/ErrorHandling.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "base/errors.h"
#include "base/os/memory.h"
#include "base/os/process.h"
#include "formats/symbols/native/encoding.h"
#include "formats/symbols/native/packets.h"
#include "worker/answers.h"

namespace symbolicate::worker {
namespace {

using protocol::encode;

class Server {
 public:
  void serve() {
    if (!attempt([this] { follow_library(); })) {
      return;
    }
    send(PacketKind::ready, {});
    for (Packet packet; receive_packet(library_, packet, [] {});) {
      if (packet.kind != PacketKind::close) {
        attempt([&] { send(PacketKind::done, encode(handle(packet))); });
      } else if (tables_.erase(protocol::decode<std::uint64_t>(packet.bytes)) > 0) {
        return_freed_memory();
      }
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Ends this process once the library's has ended, whatever the other threads are stuck in.
  void follow_library() {
    std::thread([this] {
      library_.await_hangup();
      std::_Exit(0);
    }).detach();
  }

  /// If `step` fails, tells the library why and who is at fault, and returns false.
  bool attempt(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const std::bad_alloc&) {
      // Without a limit, only a size that no real file holds is refused.
      has_memory_limit()
          ? send(PacketKind::machine_fault, "out of memory; raise its limit (ulimit -v)")
          : send(PacketKind::failed, "reading it would take more memory than there is");
    } catch (const std::exception& error) {
      send(kind_of(error) == ErrorKind::machine ? PacketKind::machine_fault : PacketKind::failed,
           describe(error));
    }
    return false;
  }

  std::vector<Warning> handle(const Packet& packet) {
    if (!packet.file) {
      throw_system_error("cannot receive it", std::make_error_code(std::errc::too_many_files_open));
    }
    const auto request = protocol::decode<protocol::Request>(packet.bytes);
    ThreadBudget budget(request.threads);
    const Work work{budget, request.max_unpacked_bytes, [this] { report_progress(); }};
    const Reply reply = [this](std::string_view part) { send(PacketKind::part, part); };
    const auto answer_it = [&](const auto& question) -> std::vector<Warning> {
      if constexpr (requires(MappedFile file) { answer(question, file, work, reply); }) {
        answer(question, MappedFile(*packet.file), work, reply);
        return {};
      } else {
        auto& binary = tables_[request.table];
        binary = binary ? std::move(binary)
                        : open_binary(MappedFile(*packet.file), request.source, work);
        answer(question, *binary, work, reply);
        return binary->warnings.list();
      }
    };
    return std::visit(answer_it, request.question);
  }

  void send(PacketKind kind, std::string_view bytes) {
    const std::lock_guard lock(sending_);
    last_sent_ = Clock::now();
    if (!send_packet(library_, kind, bytes)) {
      std::_Exit(1);
    }
  }

  void report_progress() {
    constexpr std::chrono::milliseconds interval(200);
    if (Clock::now() - last_sent_.load() > interval) {
      send(PacketKind::progress, {});
    }
  }

  Channel library_ = Channel::to_parent();
  std::map<std::uint64_t, std::unique_ptr<Binary>> tables_;
  std::mutex sending_;
  std::atomic<Clock::time_point> last_sent_ = Clock::now();
};

}  // namespace
}  // namespace symbolicate::worker

int main(int argc, char** argv) {
  using namespace symbolicate;
  if (argc != 2 || argv[1] != protocol::version_argument) {
    static_cast<void>(
        std::fputs("This program is a part of symbolicate, which starts it.\n", stderr));
    return protocol::wrong_version_exit_code;
  }
  crash_quietly();
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  worker::Server server;
  server.serve();
  std::_Exit(0);  // Freeing the tables would only take time.
}

#include <new>

#include "base/os/console.h"
#include "base/os/memory.h"
#include "cli/command_line.h"
#include "cli/console.h"

int main(int argc, char** argv) {
  using namespace symbolicate;
  using cli::print_message;
  survive_failed_writes();
  keep_freed_memory();
  try {
    clean_up_on_interrupt([] {
      cli::fall_silent();
      remove_scratch_files();
    });
    return cli::run_command_line(program_arguments(argc, argv));
  } catch (const UsageError& error) {
    print_message(std::string("error: ") + error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    print_message("error: out of memory");
  } catch (const std::exception& error) {
    print_message(std::string("error: ") + error.what());
  }
  return 1;
}

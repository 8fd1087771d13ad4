#include "vm/startup/anticipation.h"

#include <linux/mman.h>
#include <pwd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <ctime>

#include "runtime/base/aside.h"
#include "runtime/heap/spaces.h"
#include "vm/jni/libraries.h"

namespace demi {
namespace {

// Every boot allocates at least this much.
constexpr size_t kBootObjectBytes = 352 * kKiB;

// In the order in which the boot needs them. None of it changes what the process sees.
void ask_first() {
  load_libjava();
  // Freeing it would unload its files.
  [[maybe_unused]] static locale_t const kLocale = newlocale(LC_ALL_MASK, "", nullptr);
  passwd user{};
  passwd* found = nullptr;
  std::array<char, kPageSize> text;
  getpwuid_r(getuid(), &user, text.data(), text.size(), &found);
  tzset();
  madvise(at_address<void>(kEdenRegion.begin), kBootObjectBytes, MADV_POPULATE_WRITE);
}

}  // namespace

void anticipate_boot() { run_aside(ask_first); }

}  // namespace demi

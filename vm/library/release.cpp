#include "vm/library/release.h"

namespace demi {

std::string list_releases(int oldest) {
  std::string text;
  for (const Release& release : kReleases) {
    if (release.number < oldest) continue;
    if (!text.empty()) text += &release == &kReleases.back() ? " or " : ", ";
    text += std::to_string(release.number);
  }
  return text;
}

}  // namespace demi

#include "tools/lab/explorer/explorer_page.h"

#include <string_view>
#include <utility>

#include "tools/lab/explorer/parts.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

constexpr std::string_view kPage =
#include "explorer.html.inc"
    ;

}  // namespace

std::string explorer_page(const Result& result) {
  Result index = result;
  Words parts = std::exchange(std::get<Exploration>(index.body).parts, {});
  std::string packed = pack(to_json_text(index)) + "\n";
  // Those of a stored result may hold anything.
  for (const std::string& part : parts) packed += escaped(part) + "\n";
  std::string page(kPage);
  // From the last, so that no text of the program's is searched.
  for (const auto& [name, text] : {std::pair("PACKED", packed), std::pair("ORIGIN", escaped(origin_of(result)))})
    page.replace(page.find(name), std::string_view(name).size(), text);
  return page;
}

}  // namespace demi::lab

// The JSON form of the journal's records. It is as heavy as json.h.
#pragma once

#include "tools/report/journal_schema.h"
#include "tools/report/json.h"

namespace demi::report {

DEMI_JSON(JournalMethod, DEMI_PLACE, bytecode)
DEMI_JSON(JournalPass, name, changes)
DEMI_JSON(JournalGraphs, origins, passes)
DEMI_JSON(JournalCode, address, bytes, origins, positions, names)
DEMI_JSON(JournalCompilation, number, graphs, code)
DEMI_JSON(Journal, format, duration_ns, methods, compilations, names)

}  // namespace demi::report

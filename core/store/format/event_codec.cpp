#include "core/store/format/event_codec.hpp"

#include "core/store/format/bytes.hpp"

#include <algorithm>
#include <map>

namespace qs {
namespace {

// The numbers of tables and columns are the format. A new one gets the next, and none is changed or used again.

enum Table : std::uint64_t { Calls = 1, Operations = 2, Ranges = 3, Links = 4 };

// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot have them
#define QS_FIELD(path) [](auto& event) -> auto& { return event.path; }

/// `column(number, field)` stores each value as a step from the row before. With a third argument, it is a step from
/// that earlier column of its own row.
void columnsOf(const HostCall& /*kind*/, auto column) {
    column(1, QS_FIELD(span.begin));
    column(2, QS_FIELD(span.end), QS_FIELD(span.begin));
    column(3, QS_FIELD(kind));
    column(4, QS_FIELD(thread));
    column(5, QS_FIELD(name));
    column(6, QS_FIELD(stack));
    column(7, QS_FIELD(cpu));
    column(8, QS_FIELD(lastCovered));
    column(9, QS_FIELD(awaited));
    column(10, QS_FIELD(awaitedStream));
    column(11, QS_FIELD(error));
    column(12, QS_FIELD(range));
    column(13, QS_FIELD(queries));
    column(14, QS_FIELD(borrowedStack));
}

void columnsOf(const GpuOperation& /*kind*/, auto column) {
    column(1, QS_FIELD(id));
    column(2, QS_FIELD(kind));
    column(3, QS_FIELD(stream));
    column(4, QS_FIELD(name));
    column(5, QS_FIELD(size));
    column(6, QS_FIELD(start));
    column(7, QS_FIELD(end), QS_FIELD(start));
    column(8, QS_FIELD(status));
    column(9, QS_FIELD(call));
    column(10, QS_FIELD(noticed));
    column(11, QS_FIELD(graph));
    column(12, QS_FIELD(node));
    column(13, QS_FIELD(part));
    column(14, QS_FIELD(awaited));
    column(15, QS_FIELD(direction));
    column(16, QS_FIELD(pageable));
    column(17, QS_FIELD(shape.gridX));
    column(18, QS_FIELD(shape.gridY));
    column(19, QS_FIELD(shape.gridZ));
    column(20, QS_FIELD(shape.blockX));
    column(21, QS_FIELD(shape.blockY));
    column(22, QS_FIELD(shape.blockZ));
    column(23, QS_FIELD(shape.registers));
    column(24, QS_FIELD(shape.sharedKiB));
}

void columnsOf(const Range& /*kind*/, auto column) {
    column(1, QS_FIELD(span.begin));
    column(2, QS_FIELD(span.end), QS_FIELD(span.begin));
    column(3, QS_FIELD(thread));
    column(4, QS_FIELD(name));
}

void columnsOf(const Link& /*kind*/, auto column) {
    column(1, QS_FIELD(call));
    column(2, QS_FIELD(operation));
}

#undef QS_FIELD

/// Far above what the recorder puts into a block. It bounds what a damaged one can make us allocate.
constexpr std::uint64_t kMostRows = 64 * kBlockOperations;
constexpr std::int64_t kEmpty = -1;

template <class Value>
std::int64_t toWord(const Value& value) {
    if constexpr (requires { value.has_value(); })
        return value ? toWord(*value) : kEmpty;
    else if constexpr (std::is_same_v<Value, Nanos>)
        return value.count();
    else
        return static_cast<std::int64_t>(value);
}

template <class Value>
void setFromWord(std::int64_t word, Value& value) {
    if constexpr (requires { value.has_value(); }) {
        if (word != kEmpty)
            setFromWord(word, value.emplace());
    } else {
        value = static_cast<Value>(word);
    }
}

template <class Event>
void encodeTable(Table table, const std::vector<Event>& rows, ByteWriter& block) {
    if (rows.empty())
        return;
    // One pass over the rows finds the columns that hold more than defaults. Numbers stay under 64.
    static constexpr Event kBlank;
    std::uint64_t used = 0;
    for (const Event& row : rows)
        columnsOf(row, [&](unsigned number, auto field, auto...) {
            used |= std::uint64_t{field(row) != field(kBlank)} << number;
        });

    ByteWriter columns;
    columnsOf(kBlank, [&](unsigned number, auto field, auto... from) {
        if ((used >> number & 1U) == 0)
            return;
        ByteWriter values;
        values.numbers(rows.size(), [=, row = rows.data(), base = std::int64_t{0}](std::size_t index) mutable {
            ((base = toWord(from(row[index]))), ...);
            const std::int64_t word = toWord(field(row[index]));
            return ByteWriter::step(word, std::exchange(base, word));
        });
        columns.number(number);
        columns.piece(values.take());
    });
    block.number(table);
    block.number(rows.size());
    block.piece(columns.take());
}

template <class Event>
void decodeTable(std::uint64_t count, std::string_view bytes, std::vector<Event>& rows) {
    requireIntact(count <= kMostRows && rows.empty(), "a table of events is unreadable");
    std::map<std::uint64_t, std::string_view> columns;
    for (ByteReader reader(bytes); !reader.atEnd();) {
        const std::uint64_t number = reader.number();
        columns[number] = reader.piece();
    }

    rows.resize(count);
    columnsOf(Event(), [&](std::uint64_t number, auto field, auto... from) {
        if (!columns.contains(number))
            return;
        ByteReader values(columns[number]);
        std::int64_t word = 0;
        for (Event& row : rows) {
            ((word = toWord(from(row))), ...);
            word = values.step(word);
            setFromWord(word, field(row));
        }
        requireIntact(values.atEnd(), "a column is too long");
    });
    for (const Event& row : rows)
        requireIntact(isValid(row), "an event is out of range");
}

} // namespace

std::string encodeEvents(const EventBlock& block) {
    ByteWriter writer;
    encodeTable(Calls, block.calls(), writer);
    encodeTable(Operations, block.operations(), writer);
    encodeTable(Ranges, block.ranges(), writer);
    encodeTable(Links, block.links(), writer);
    return writer.take();
}

void decodeEvents(std::string_view bytes, EventBlock& into) {
    into.refill([&](auto& calls, auto& operations, auto& ranges, auto& links) {
        for (ByteReader reader(bytes); !reader.atEnd();) {
            const std::uint64_t table = reader.number();
            const std::uint64_t rows = reader.number();
            const std::string_view columns = reader.piece();
            switch (table) {
            case Calls: decodeTable(rows, columns, calls); break;
            case Operations: decodeTable(rows, columns, operations); break;
            case Ranges: decodeTable(rows, columns, ranges); break;
            case Links: decodeTable(rows, columns, links); break;
            default: break;
            }
        }
        for (const GpuOperation& operation : operations)
            requireIntact(operation.call == kNone || operation.call < calls.size(), "an operation's call is missing");
        requireIntact(std::ranges::is_sorted(links, {}, &Link::call), "links are out of order");
    });
}

} // namespace qs

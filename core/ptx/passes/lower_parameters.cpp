#include "core/ptx/passes/lower_parameters.hpp"

#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

constexpr std::uint64_t kParameterWordBytes = 4;

/// One element of a load or a store.
struct Piece {
    Operand value;
    std::span<const std::string> words; ///< From the one that holds its first byte.
    std::uint64_t firstBit = 0;
    std::uint64_t bytes = 0;
    std::uint64_t registerBytes = 0; ///< A register may be wider than what is moved. 0 for a constant.
};

std::vector<Operand> elementsOf(const Operand& value) {
    if (value.front() != "{")
        return {value};
    std::vector<Operand> elements(1);
    for (std::size_t at = 1; at + 1 < value.size(); ++at) {
        if (value[at] == ",")
            elements.emplace_back();
        else
            elements.back().push_back(value[at]);
    }
    return elements;
}

/// None unless it is a plain `ld.param` or `st.param` that lies inside one of the parameters.
std::optional<std::vector<Piece>> piecesOf(const Instruction& access, const ParameterWords& words,
                                           const Function& owner) {
    const bool isLoad = access.opcode.starts_with("ld.param");
    if ((!isLoad && !access.opcode.starts_with("st.param")) || access.operands.size() != 2 || !access.predicate.empty())
        return std::nullopt;
    const Operand& address = access.operands[isLoad ? 1 : 0];
    const bool hasOffset = address.size() == 5 && address[2] == "+";
    const auto parameter = address.size() == 3 || hasOffset ? words.find(address[1]) : words.end();
    std::optional<std::uint64_t> offset = hasOffset ? numberIn(address[3]) : 0;
    const std::uint64_t bytes = bytesOfType(access.type());
    if (parameter == words.end() || !offset || bytes == 0 || bytes > 2 * kParameterWordBytes || *offset % bytes != 0)
        return std::nullopt;

    std::vector<Piece> pieces;
    for (Operand& value : elementsOf(access.operands[isLoad ? 0 : 1])) {
        if (value.empty() ||
            *offset / kParameterWordBytes + (bytes - 1) / kParameterWordBytes >= parameter->second.size())
            return std::nullopt;
        const auto declared = owner.registers.find(value.front());
        const std::uint64_t width = declared != owner.registers.end() ? bytesOfType(declared->second) : 0;
        if (value.front() != "_")
            pieces.push_back({std::move(value), std::span(parameter->second).subspan(*offset / kParameterWordBytes),
                              8 * (*offset % kParameterWordBytes), bytes, width});
        *offset += bytes;
    }
    return pieces;
}

void lowerStore(const Piece& piece, std::string_view type, Function& owner, std::vector<Instruction>& code) {
    const std::string value = textOf(piece.value);
    if (piece.bytes > kParameterWordBytes)
        return emit(code, "mov{0} {1}, {2}; mov.b64 {{{3}, {4}}}, {1};", type, owner.addRegister(".b64"), value,
                    piece.words[0], piece.words[1]);
    const std::string word = piece.bytes == kParameterWordBytes ? piece.words[0] : owner.addRegister(".b32");
    if (piece.registerBytes == 0 || piece.registerBytes == kParameterWordBytes)
        emit(code, "mov{} {}, {};", piece.bytes == kParameterWordBytes ? type : ".b32", word, value);
    else
        emit(code, "cvt.u32.u{} {}, {};", 8 * piece.registerBytes, word, value);
    if (piece.bytes < kParameterWordBytes)
        emit(code, "bfi.b32 {0}, {1}, {0}, {2}, {3};", piece.words[0], word, piece.firstBit, 8 * piece.bytes);
}

void lowerLoad(const Piece& piece, std::string_view type, Function& owner, std::vector<Instruction>& code) {
    const std::string result = textOf(piece.value);
    if (piece.bytes > kParameterWordBytes)
        return emit(code, "mov.b64 {}, {{{}, {}}};", result, piece.words[0], piece.words[1]);
    const char sign = type.starts_with(".s") ? 's' : 'u';
    const std::string word = piece.bytes == kParameterWordBytes ? piece.words[0] : owner.addRegister(".b32");
    if (piece.bytes < kParameterWordBytes)
        emit(code, "bfe.{}32 {}, {}, {}, {};", sign, word, piece.words[0], piece.firstBit, 8 * piece.bytes);
    if (piece.registerBytes == kParameterWordBytes)
        emit(code, "mov.b32 {}, {};", result, word);
    else
        emit(code, "cvt.{0}{1}.{0}32 {2}, {3};", sign, 8 * piece.registerBytes, result, word);
}

} // namespace

bool canLower(std::span<const Instruction> code, const ParameterWords& words, const Function& owner) {
    return std::ranges::all_of(code, [&](const Instruction& instruction) {
        const auto isMentioned = [&](const auto& parameter) { return instruction.mentions(parameter.first); };
        return std::ranges::none_of(words, isMentioned) || piecesOf(instruction, words, owner);
    });
}

std::vector<Instruction> lowered(std::span<const Instruction> code, const ParameterWords& words, Function& owner) {
    std::vector<Instruction> result;
    for (const Instruction& instruction : code) {
        const std::optional<std::vector<Piece>> pieces = piecesOf(instruction, words, owner);
        if (!pieces) {
            result.push_back(instruction);
            continue;
        }
        for (const Piece& piece : *pieces)
            (instruction.root() == "ld" ? lowerLoad : lowerStore)(piece, instruction.type(), owner, result);
    }
    return result;
}

} // namespace qs::ptx

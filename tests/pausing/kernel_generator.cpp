#include "tests/pausing/kernel_generator.hpp"

#include "tests/pausing/toolkit.hpp"

#include <fmt/core.h>

#include <optional>
#include <random>
#include <vector>

namespace qs::test {
namespace {

/// Which threads are sure to take a statement together.
enum class Together { Block, Warp, Thread };

struct Context {
    Together together = Together::Block;
    unsigned depth = 0;
    unsigned turns = 1; ///< How often the statement can run, at most.
    bool isInKernel = true;
    /// Leaving a loop early is for those that its turns take together.
    std::optional<Together> loop{};
};

// The statements' names are those of the prelude's State. `$` stands for a small random number.
const std::vector<std::string> kAlone{
    "s.a = s.a * 1664525u + s.b + $;",
    "s.b ^= s.a >> $; s.b += s.b << 3;",
    "s.w = s.w * 6364136223846793005ull + s.a; s.b += unsigned(s.w >> 40);",
    "s.h = (unsigned short)(s.h * 31 + s.a); s.flag = s.flag != (s.h % 3 == 0);",
    "if (s.flag) s.b += $;",
    "s.f = s.f * 0.75f + unit(s.a);",
    "s.f = s.f * s.g - s.g * unit(s.b); s.g = fabsf(s.f) * 0.5f + 0.25f;",
    "s.g = (s.g + unit(s.a)) * 0.4$f;",
    "s.f = 0.3f - s.f * s.g; s.g = unit(s.b) - s.f * 0.1$f;",
    "s.f = __fdividef(s.f, 1.5f + fabsf(s.g)) + s.g;  s.g *= 0.5f;",
    "s.g = sinf(s.f * $) * sqrtf(unit(s.b)); s.f = __expf(-fabsf(s.f)) - s.g;",
    "s.d = s.d * 0.5 - s.f * (double)s.g; s.d = (s.d + 0.$) * 0.9;",
    "s.d = s.d / (2.0 + unit(s.a)) + 0.25;",
    "table[s.a % 13] += s.b; s.a ^= table[s.b % 13];",
    "bytes[s.b % 7] ^= s.a; s.b += bytes[s.a % 7];",
    "s.a += in.words[s.b % kInputWords];",
    "s.b += constants[s.a % 16]; s.f += weights[$ % 4];",
    "s.a += *pick(s.b);",
    "s.b += tex1Dfetch<unsigned>(in.texture, s.a % kInputWords);",
    "atomicAdd(&tally[s.a % 64], s.b);",
    "atomicAdd(&sharedCount, s.a);",
    "raiseTo(&tally[64 + s.b % 8], s.a);",
    "mine(in)[$ % 4] += s.a;",
    "s.a += blockIdx.x * 3 + blockIdx.y * 5 + blockIdx.z * 7 + gridDim.y + threadIdx.y;",
    "assert(s.a != s.a + in.count);",
    "s.a = addWide(s.a, s.b, s.w);",
    "s.f = scaled(s.f * s.g, s.a) - s.g * 0.3f;",
};
const std::vector<std::string> kSlowAlone{
    "s.a += in.shapes[s.b % 3]->area(s.a, s.f);",
    "s.b = operations[s.a % 2](s.b, s.a % 5);",
    "s.a += recurse(s.b % 4, s.a);",
    ("{ Mixed m = stir(Mixed{(signed char)s.a, (short)s.b, s.f * s.g, s.d}, s.a % 6); "
     "s.a += m.c + m.h; s.f = m.f + 0.1f; s.d = m.d; }"),
    "fill(table, s.a % 5, s.b);",
    "if (rank() == $ && blockNumber() == 0) printf(\"%u %a\\n\", s.a, s.f);",
    ("if (rank() == $) if (auto* p = (volatile unsigned*)malloc(8)) "
     "{ *p = s.a; s.b += spin(s.a % 5, s.b); s.a = *p + 1; free((void*)p); }"),
    ("{ unsigned n = s.a % 5; if (s.b & 1) goto second#; "
     "first#: s.a += s.b; second#: s.b ^= s.a * 3; if (n-- > 0) goto first#; }"),
};
const std::vector<std::string> kOfWarp{
    "s.a += fromLane(s.b, $);",
    "{ const float p = s.f * s.g; s.b += __ballot_sync(~0u, s.a & 1); s.f = 0.2f - p; }",
    "s.a += __any_sync(~0u, s.b % 37 == 0) + __all_sync(~0u, s.a % 91 != 0);",
    "s.f = warpSum(s.f) * 0.03f;",
    "if (lane() < 16) s.a += __ballot_sync(0xffffu, s.b & 2); else s.b += __ballot_sync(0xffff0000u, s.a & 4);",
    "words[rank()] = s.a; __syncwarp(); s.b += words[min(rank() ^ $, threads() - 1)]; __syncwarp();",
    "s.a += newerWarpOperation(s.b);",
};
const std::vector<std::string> kOfBlock{
    "words[rank()] = s.a; __syncthreads(); s.b += words[(rank() + $ * 17) % threads()]; __syncthreads();",
    "dynamic[rank()] = s.f; __syncthreads(); s.g = dynamic[threads() - 1 - rank()] * 0.25f; __syncthreads();",
    "tiny[rank()] = s.b; __syncthreads(); s.a += tiny[(rank() + 33) % threads()]; __syncthreads();",
    "{ const float p = s.f * s.g; s.a += __syncthreads_count(s.b & 1); s.f = unit(s.a) - p; }",
    "s.b += __syncthreads_or(s.a % 101 == 0);",
    "__syncthreads(); s.b += sharedCount; __syncthreads();",
    "s.a += blockSum(s.b);",
    ("fetchAsync(&words[rank()], &in.words[s.a % kInputWords]); s.b += spin(s.b % 7, s.a); awaitFetches(); "
     "__syncthreads(); s.a += words[(rank() + 5) % threads()]; __syncthreads();"),
};

class Generator {
public:
    explicit Generator(unsigned seed) : seed_(seed), random_(seed) {}

    std::string source() {
        mayExit_ = below(3) == 0;
        const Together called = below(2) == 0 ? Together::Block : Together::Thread;
        const std::string function = statements({.together = called, .depth = 1, .turns = 12, .isInKernel = false}, 2);
        called_ = called;
        const std::string body = statements({}, 3) + loop({}) + statements({}, 2);
        return fmt::format("__device__ __noinline__ void called{0}(STATE_PARAMETERS) {{\n{1}}}\n"
                           "extern \"C\" __global__ void generated{0}(Input in) {{\nBEGIN\n{2}END\n}}\n",
                           seed_, function, body);
    }

private:
    /// The standard's distributions differ between libraries, and its engine does not.
    unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }

    std::string oneOf(const std::vector<std::string>& choices) {
        const std::string label = std::to_string(++names_);
        const std::string& choice = choices[below(choices.size())];
        std::string text;
        for (const char letter : choice)
            text += letter == '$' ? std::to_string(1 + below(9)) : letter == '#' ? label : std::string(1, letter);
        return text;
    }

    /// A number that is the same for the threads that are together, and changes as they go.
    std::string value(Together together) {
        switch (together) {
        case Together::Block: return oneOf({"(in.count + $)", "(blockNumber() + s.turn * $)", "(s.turn + $)"});
        case Together::Warp: return oneOf({"(rank() / 32 * $ + s.turn)", "(rank() / 32 + blockNumber() + $)"});
        case Together::Thread: break;
        }
        return oneOf({"(s.a >> $)", "(s.b >> $)", "(rank() + $)"});
    }

    Context inside(Context context) {
        if (below(2) == 0)
            context.together = std::max(context.together, below(3) == 0 ? Together::Warp : Together::Thread);
        ++context.depth;
        return context;
    }

    std::string statements(Context context, unsigned most) {
        std::string text;
        for (unsigned count = 1 + below(most); count > 0; --count)
            text += statement(context) + "\n";
        return text;
    }

    std::string statement(Context context) {
        const unsigned kind = below(20);
        const bool mayNest = context.depth < 4 && context.turns <= 40;
        if (kind < 4 && mayNest)
            return loop(context);
        if (kind < 7 && mayNest)
            return branch(context);
        if (kind < 11 && context.together == Together::Block)
            return oneOf(kOfBlock);
        if (kind < 13 && context.together <= Together::Warp)
            return oneOf(kOfWarp);
        if (kind == 13 && context.turns <= 40)
            return oneOf(kSlowAlone);
        if (kind == 14 && context.loop && context.together == *context.loop)
            return fmt::format("if ({} % 5 == 0) {};", value(context.together), below(2) == 0 ? "break" : "continue");
        if (kind == 15 && context.isInKernel && context.together <= called_ && context.turns <= 12)
            return fmt::format("called{}(s, in, table, bytes);", seed_);
        if (kind == 16 && mayExit_ && context.isInKernel)
            return fmt::format("mine(in)[0] += s.a; if ({} % 11 == 0) return;", value(inside(context).together));
        return oneOf(kAlone);
    }

    std::string branch(Context outer) {
        const Context context = inside(outer);
        const std::string first = value(context.together);
        const std::string second = value(context.together);
        const std::string taken = statements(context, 2);
        const std::string other = statements(context, 1);
        switch (below(4)) {
        case 0: return fmt::format("if ({} % 3 != 0) {{\n{}}}", first, taken);
        case 1: return fmt::format("if ({} % 2 == 0) {{\n{}}} else {{\n{}}}", first, taken, other);
        case 2: return fmt::format("if ({} % 3 == 0 || spin({} % 3, 1) % 2 == 0) {{\n{}}}", first, second, taken);
        default: break;
        }
        return fmt::format("switch ({} % 6) {{ case 0: s.a += 3; case 1: s.b *= 5; break; case 2: s.b += s.a; break;"
                           " case 3: s.a ^= 77; break; case 4: s.w += 9; }}\n{}",
                           first, other);
    }

    std::string loop(Context outer) {
        Context context = inside(outer);
        const bool isTight = below(3) == 0 && context.turns <= 6;
        const unsigned turns = isTight ? 300 : 2 + below(5);
        const std::string count = fmt::format("({} * 37 % {})", value(context.together), turns + 1);
        context.turns *= turns;
        context.loop = context.together;
        std::string body = isTight ? oneOf(kAlone) : statements(context, 3);
        // All who are in the loop count its turns alike, and those outside it never see the count.
        body = fmt::format("{{ const Turn turn(s, unsigned(i{}));\n{}}}", context.depth, body);
        const std::vector<std::string> forms{
            "for (int i{0} = 0, n = {1}; i{0} < n; ++i{0}) {2}",
            "for (int i{0} = {1}; i{0} > 0; --i{0}) {2}",
            "for (unsigned i{0} = 1, n = {1} * 3; i{0} <= n; i{0} += 3) {2}",
            "for (long long i{0} = {1}; i{0} >= 0; i{0} -= 2) {2}",
            "for (unsigned i{0} = 0, n = {1} * in.count; i{0} < n; i{0} += in.count) {2}",
            "_Pragma(\"unroll 1\") for (int i{0} = 0, n = {1}; i{0} != n; ++i{0}) {2}",
            "for (int i{0} = 0; i{0} < {3}; ++i{0}) {2}",
            "{{ unsigned i{0} = {1}; do {2} while ((i{0} = i{0} * 7 / 8) != 0); }}",
        };
        return fmt::format(fmt::runtime(forms[below(forms.size())]), context.depth, count, body, turns);
    }

    unsigned seed_;
    std::mt19937 random_;
    unsigned names_ = 0;
    bool mayExit_ = false;
    Together called_ = Together::Block;
};

} // namespace

std::string generatedSource(unsigned firstSeed, unsigned count) {
    std::string source = builtFile("programs/generated_prelude.cu");
    for (unsigned seed = firstSeed; seed < firstSeed + count; ++seed)
        source += Generator(seed).source();
    return source;
}

GeneratedShape generatedShape(unsigned seed) {
    constexpr std::array<std::array<unsigned, 3>, 7> kBlocks{
        {{32, 1, 1}, {64, 1, 1}, {16, 16, 1}, {100, 1, 1}, {5, 3, 3}, {128, 1, 1}, {8, 4, 6}}};
    constexpr std::array<std::array<unsigned, 3>, 5> kGrids{{{1, 1, 1}, {3, 1, 1}, {2, 3, 1}, {2, 2, 2}, {5, 1, 1}}};
    return {kGrids.at(seed % kGrids.size()), kBlocks.at(seed % kBlocks.size())};
}

} // namespace qs::test

#include "core/capture/import/range_names.hpp"

#include <QRegularExpression>

namespace qs {

// Slashes also join the layers of a model, as in "/encoder/layer1/MatMul". So text counts as a path only if it begins
// as one does, or ends in a file's extension.
std::string RangeNames::withoutFolders(const std::string& name) {
    static const QRegularExpression home(R"([/\\](home|Users)[/\\][^/\\]*)");
    static const QString drive = R"((?<![A-Za-z0-9])([A-Za-z]:|~\w*|\\)[/\\]|/~/)";
    static const QString root =
        R"((?<![A-Za-z0-9/])/(?=(tmp|var|usr|opt|srv|root|mnt|media|data|scratch|workspace|nfs|Volumes)/))";
    static const QString beforeFile = R"((?<![A-Za-z0-9/\\])[/\\](?=.*[/\\][^/\\]*\.[A-Za-z]\w{0,3}\b[^/\\]*$))";
    static const QRegularExpression folders("(" + drive + "|" + root + "|" + beforeFile + R"()(.*[/\\])?)");

    const std::string plain = QString::fromStdString(name).replace(home, "/~").remove(folders).toStdString();
    std::string distinct = plain;
    for (unsigned& uses = uses_[plain]; uses++ > 0;) {
        distinct = plain + " #" + std::to_string(uses);
        if (uses_.emplace(distinct, 1).second)
            break;
    }
    return distinct;
}

} // namespace qs

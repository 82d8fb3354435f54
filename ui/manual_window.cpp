#include "ui/manual_window.hpp"

#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QShortcut>
#include <QTextBrowser>

namespace qs::ui {

namespace {

constexpr const char* kIndexPage = "qrc:/docs/index.md";

} // namespace

ManualWindow::ManualWindow(QWidget& parent)
    : QWidget(&parent, Qt::Window), search_(new QLineEdit), contents_(new QListWidget), page_(new QTextBrowser) {
    setObjectName("manualWindow");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("QueueScope manual");
    for (const QFileInfo& entry : QDir(":/docs").entryInfoList({"*.md"})) {
        QFile file(entry.filePath());
        const QString text = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
        chapters_.push_back({"qrc" + entry.filePath(), text.section('\n', 0, 0).remove("# "), text.simplified()});
    }
    // The index comes first, since it has no link to itself.
    const QString index = std::ranges::find(chapters_, kIndexPage, &Chapter::path)->text;
    std::ranges::sort(chapters_, {},
                      [&](const Chapter& chapter) { return index.indexOf("(" + chapter.path.section('/', -1)); });

    for (const auto& [widget, name, title] :
         {std::tuple<QWidget*, const char*, const char*>{search_, "manualSearch", "Search the manual"},
          {contents_, "manualContents", "Contents"},
          {page_, "manualPage", "Page"}}) {
        widget->setObjectName(name);
        widget->setAccessibleName(title);
    }
    search_->setPlaceholderText(search_->accessibleName());
    search_->setClearButtonEnabled(true);
    contents_->setWordWrap(true);
    contents_->setSpacing(1);
    page_->document()->setDocumentMargin(18);
    auto* back = new QPushButton("Back");
    back->setObjectName("manualBack");
    back->setEnabled(false);
    connect(back, &QPushButton::clicked, page_, &QTextBrowser::backward);
    connect(page_, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    connect(page_, &QTextBrowser::sourceChanged, this, [this](const QUrl& source) {
        const QSignalBlocker blocker(contents_);
        const QString path = source.toString(QUrl::RemoveFragment);
        contents_->setCurrentRow(
            static_cast<int>(std::ranges::find(chapters_, path, &Chapter::path) - chapters_.begin()));
    });
    connect(contents_, &QListWidget::currentRowChanged, this, [this](int row) { open(row); });
    connect(search_, &QLineEdit::textChanged, this, [this] { listChapters(); });
    connect(search_, &QLineEdit::returnPressed, this, [this] { findNext(); });
    new QShortcut(QKeySequence::Find, this, [this] { search_->setFocus(); });

    auto* layout = new QGridLayout(this);
    layout->addWidget(search_, 0, 0);
    layout->addWidget(back, 0, 1, Qt::AlignLeft);
    layout->addWidget(contents_, 1, 0);
    layout->addWidget(page_, 1, 1);
    layout->setColumnStretch(1, 1);
    for (const Chapter& chapter : chapters_)
        contents_->addItem(chapter.title);
    page_->setSource(QUrl(kIndexPage));
    resize(1100, 680);
}

void ManualWindow::listChapters() {
    const QString sought = search_->text().simplified();
    int row = 0;
    for (const Chapter& chapter : chapters_) {
        const qsizetype hits = sought.isEmpty() ? 0 : chapter.text.count(sought, Qt::CaseInsensitive);
        contents_->item(row)->setText(hits > 0 ? QString("%1 (%2)").arg(chapter.title).arg(hits) : chapter.title);
        contents_->setRowHidden(row++, !sought.isEmpty() && hits == 0);
    }
}

void ManualWindow::open(int row) {
    if (row < 0)
        return;
    page_->setSource(QUrl(chapters_.at(static_cast<std::size_t>(row)).path));
    page_->moveCursor(QTextCursor::Start);
    page_->find(search_->text().simplified());
}

void ManualWindow::findNext() {
    if (page_->find(search_->text().simplified()))
        return;
    for (int step = 1; step <= contents_->count(); ++step) {
        if (const int row = (contents_->currentRow() + step) % contents_->count(); !contents_->isRowHidden(row)) {
            open(row);
            return;
        }
    }
}

} // namespace qs::ui

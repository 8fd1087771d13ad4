import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.RamUsageEstimator;

/** Indexes documents on disk, merges the segments, and counts the hits of several kinds of query. */
public class Search {
    static final Random RANDOM = new Random(1);

    static String word() { return "w" + Integer.toString(RANDOM.nextInt(1 + RANDOM.nextInt(20_000)), 26); }

    public static void main(String[] args) throws Exception {
        System.out.println("a reference takes " + RamUsageEstimator.NUM_BYTES_OBJECT_REF);
        try (var folder = FSDirectory.open(Path.of("index"));
                var writer = new IndexWriter(folder, new IndexWriterConfig(new StandardAnalyzer()).setRAMBufferSizeMB(4))) {
            for (int id = 0; id < 30_000; id++) {
                var text = new StringBuilder();
                for (int i = 0; i < 40; i++) text.append(word()).append(' ');
                var document = new Document();
                document.add(new TextField("text", text.toString(), Field.Store.YES));
                document.add(new IntPoint("id", id));
                writer.addDocument(document);
            }
            writer.forceMerge(1);
            try (var reader = DirectoryReader.open(writer)) {
                var searcher = new IndexSearcher(reader);
                long terms = 0, phrases = 0, ranges = 0;
                for (int i = 0; i < 2_000; i++) {
                    Query term = new TermQuery(new Term("text", word()));
                    terms += searcher.count(term) + searcher.search(term, 10).scoreDocs.length;
                    phrases += searcher.count(new PhraseQuery(20, "text", word(), word()));
                    ranges += searcher.count(new BooleanQuery.Builder()
                            .add(new PrefixQuery(new Term("text", word())), BooleanClause.Occur.MUST)
                            .add(IntPoint.newRangeQuery("id", i, 10 * i), BooleanClause.Occur.FILTER).build());
                }
                System.out.println(terms + " " + phrases + " " + ranges);
            }
        }
    }
}

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

/** Prints each mapping that Lucene's own parser finds in a synonym file. */
public class ReadSynonyms {
    public static void main(String[] arguments) throws Exception {
        var parser = new SolrSynonymParser(true, true, new WhitespaceAnalyzer()) {
            @Override
            public void add(CharsRef from, CharsRef to, boolean keepOriginal) {
                System.out.println((from + "\t" + to).replace('\0', ' '));
                super.add(from, to, keepOriginal);
            }
        };
        parser.parse(Files.newBufferedReader(Path.of(arguments[0])));
        parser.build();
    }
}

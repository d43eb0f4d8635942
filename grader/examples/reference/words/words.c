#include <ctype.h>
#include <stdio.h>

/* How many words the stream holds. */
int count_words(FILE *stream) {
    // BEGIN SOLUTION
    int count = 0, in_word = 0, c;
    while ((c = fgetc(stream)) != EOF) {
        int is_gap = isspace(c);
        if (!is_gap && !in_word) count++;
        in_word = !is_gap;
    }
    return count;
    // SKELETON: return -1; // your code here
    // END SOLUTION
}

int main(void) {
    printf("%d\n", count_words(stdin));
    return 0;
}

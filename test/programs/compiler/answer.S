#define ANSWER 42
        .text
        .globl  answer
        .type   answer, @function
answer: mov     $ANSWER, %eax
        ret
        .section .note.GNU-stack, "", @progbits
